#define TEMPLATE "functions.inc"
#include "each_type.inc"
