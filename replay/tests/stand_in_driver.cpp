#include <cstdlib>

// Built twice, with two values of VARIANT, to stand for a driver before and after a patch.
extern "C" int stand_in_driver() { return std::getenv("stand_in_option") != nullptr ? VARIANT : 0; }
