#include "parallel/attempt.hpp"

#include <exception>
#include <new>
#include <vector>

#include "base/joined.hpp"
#include "leanset/error.hpp"
#include "parallel/state.hpp"

namespace leanset {
namespace {

/// Throws again what no job survives.
std::string survivable_message(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const UsageError&) {
    throw;
  } catch (const Stopped&) {
    throw;
  } catch (const Error& error) {
    return error.unspelt_message();
  } catch (const std::bad_alloc&) {
    return "out of memory";
  }
}

}  // namespace

std::optional<std::string> attempt(const Communicator& comm, const std::function<void()>& work) {
  std::exception_ptr failure;
  try {
    work();
    comm.barrier();
    return std::nullopt;
  } catch (const PeerFailed&) {
    failure = nullptr;
  } catch (...) {
    failure = std::current_exception();
    comm.state().report(Condition::failed);
  }
  // Every rank has now left the work, so one that throws here unwinds the others in the usual way.
  std::vector<std::string> own;
  if (failure) own.push_back(survivable_message(failure));
  return joined(comm.all_gather(own)).at(0);
}

}  // namespace leanset
