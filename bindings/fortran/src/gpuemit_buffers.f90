!> Buffers. Sizes count items, may be integers of any kind, and positions count from 1.
module gpuemit_buffers
  use, intrinsic :: iso_c_binding, only: c_associated, c_f_pointer, c_int, c_null_ptr, c_ptr
  use, intrinsic :: iso_fortran_env, only: int32, int64, real32, real64
  use gpuemit_c
  use gpuemit_conditions
  use gpuemit_contexts
  use gpuemit_support
  implicit none (type, external)
  private
  public :: gpuemit_buffer, handle_of, unlike

  !> An array with a type, a width, a capacity and a length. Assignment copies the handle alone.
  !! The relational operators compare it, exactly, with an integer, a real or another buffer.
  type :: gpuemit_buffer
    type(c_ptr) :: handle = c_null_ptr  !< For the calls of gpuemit_c.
  contains
    procedure :: create, create_like, register_records, register_address, destroy
    include "register_binding.inc"
    procedure :: slice, field, describe, capacity, address, reserve
    include "transfer_bindings.inc"
    procedure :: length, required, set_length, share_length
    procedure :: store_length, store_required, load_length
    procedure :: nonzero, finite, changes, compare_unsigned
    procedure, private :: among_characters, among_values
    generic :: among => among_characters, among_values
    procedure, private :: less, at_most, equal, unequal, at_least, greater
    generic :: operator(<) => less
    generic :: operator(<=) => at_most
    generic :: operator(==) => equal
    generic :: operator(/=) => unequal
    generic :: operator(>=) => at_least
    generic :: operator(>) => greater
  end type gpuemit_buffer

contains

  include "buffer_making.inc"

  include "buffer_contents.inc"

  include "transfers.inc"

  include "buffer_conditions.inc"

  !> Null for an absent buffer.
  pure type(c_ptr) function handle_of(buffer)
    type(gpuemit_buffer), intent(in), optional :: buffer

    handle_of = c_null_ptr
    if (present(buffer)) handle_of = buffer%handle
  end function handle_of
end module gpuemit_buffers
