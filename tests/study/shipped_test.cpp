#include "tests/study/studies.hpp"
