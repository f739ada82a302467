    procedure, private :: TYPED
    generic :: register => TYPED
