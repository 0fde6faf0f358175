#pragma once

#include "export/cell_text.hpp"
