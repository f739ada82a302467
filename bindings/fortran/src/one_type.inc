#include TEMPLATE
#undef ITEM
#undef TYPED
