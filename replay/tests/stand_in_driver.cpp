#include <cstdlib>

// Built twice, with two values of VARIANT, to stand for a driver before and after a patch. It asks as it is loaded,
// which for a preloaded library is before main.
extern "C" const int stand_in_driver = secure_getenv("stand_in_option") != nullptr ? VARIANT : -VARIANT;
