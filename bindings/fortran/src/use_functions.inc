  use TYPED
