#include <iostream>
#include <leanset/io/read.hpp>
#include <leanset/parallel/session.hpp>

// Prints the classes of the files named, with their row counts. It runs alone or under mpirun.
int main(int argc, char** argv) {
  return leanset::run_session([&](const leanset::Communicator& comm) {
    leanset::Monitor monitor;
    const leanset::DataSummary data =
        leanset::read_data(comm, {argv + 1, argv + argc}, {}, monitor).summary;
    for (std::size_t label = 0; comm.is_root() && label < data.classes.size(); ++label) {
      std::cout << data.classes[label] << ' ' << data.class_counts[label] << '\n';
    }
    return leanset::exit_done;
  });
}
