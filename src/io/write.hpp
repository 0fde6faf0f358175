#pragma once

#include "export/write.hpp"
