!> Exchanges of rows between MPI ranks, for programs that use `mpi` or `mpi_f08`.
!!
!! Every call is collective, and fails on all ranks or on none. Ranks count from 0, and rows from 1.
!! `stat` and `errmsg` are as for ALLOCATE: without `stat`, a failure ends the program.
module gpuemit_mpi
  use, intrinsic :: iso_c_binding, only: c_char, c_int, c_int32_t, c_int64_t, c_null_char, &
      c_null_ptr, c_ptr
  use, intrinsic :: iso_fortran_env, only: int32, int64
  use gpuemit, only: gpuemit_buffer, gpuemit_context
  use gpuemit_c
  use gpuemit_support, only: announce, array_info, base_of, bytes_only, flag, info_of, is_set, &
      store, text_of, whole, width_of
  implicit none (type, external)
  private
  public :: gpuemit_exchange

  integer, parameter :: most_arrays = 16

  ! Interoperable types with the same name and components are one type. So this is mpi_f08's, and
  ! the module needs no MPI module of its own compiler.
  type, bind(c) :: MPI_Comm
    integer(c_int) :: MPI_VAL
  end type MPI_Comm

  !> A context's link to the ranks of a communicator. Assignment copies the handle alone.
  type :: gpuemit_exchange
    private
    type(c_ptr), public :: handle = c_null_ptr  !< For the calls of gpuemit_mpi.h.
    type(gpuemit_context) :: context
    logical :: owns_context = .false.
  contains
    procedure, private :: create_from_integer, create_from_wide, create_from_type
    !> Takes a communicator of either kind. With no `context`, the exchange has one on the CPU.
    generic :: create => create_from_integer, create_from_wide, create_from_type
    procedure :: destroy, migrate, plan, send, reply
    procedure :: migrate_arrays, plan_arrays, send_arrays, reply_arrays
  end type gpuemit_exchange

  ! A caller's arrays, registered for one call.
  type :: borrowed
    type(gpuemit_buffer) :: buffers(most_arrays)
    integer(int32) :: count = 0
    logical :: takes_derived = .false.
  end type borrowed

  interface
    integer(c_int) function c_create(context, communicator, exchange) &
        bind(c, name="gpuemit_exchange_fortran_create")
      import
      type(c_ptr), value :: context
      integer(c_int), value :: communicator
      type(c_ptr), intent(out) :: exchange
    end function c_create

    integer(c_int) function c_destroy(exchange) bind(c, name="gpuemit_exchange_destroy")
      import
      type(c_ptr), value :: exchange
    end function c_destroy

    integer(c_int) function c_migrate(exchange, columns, buffers, ranks, flags, count) &
        bind(c, name="gpuemit_exchange_migrate")
      import
      type(c_ptr), value :: exchange, ranks
      integer(c_int32_t), value :: columns, flags
      type(c_ptr), intent(in) :: buffers(*)
      integer(c_int64_t), intent(out), optional :: count
    end function c_migrate

    integer(c_int) function c_plan(exchange, rows, base, ranks, count) &
        bind(c, name="gpuemit_exchange_plan")
      import
      type(c_ptr), value :: exchange, rows, ranks
      integer(c_int64_t), value :: base
      integer(c_int64_t), intent(out), optional :: count
    end function c_plan

    integer(c_int) function c_send(exchange, columns, inputs, outputs, flags) &
        bind(c, name="gpuemit_exchange_send")
      import
      type(c_ptr), value :: exchange
      integer(c_int32_t), value :: columns, flags
      type(c_ptr), intent(in) :: inputs(*), outputs(*)
    end function c_send

    integer(c_int) function c_reply(exchange, columns, inputs, outputs, flags) &
        bind(c, name="gpuemit_exchange_reply")
      import
      type(c_ptr), value :: exchange
      integer(c_int32_t), value :: columns, flags
      type(c_ptr), intent(in) :: inputs(*), outputs(*)
    end function c_reply

    ! Makes the next call fail on every rank, with this cause.
    subroutine c_fail(status, cause) bind(c, name="gpuemit_exchange_fortran_fail")
      import
      integer(c_int), value :: status
      character(kind=c_char), intent(in) :: cause(*)
    end subroutine c_fail

    type(c_ptr) function c_last_error() bind(c, name="gpuemit_exchange_last_error")
      import
    end function c_last_error
  end interface

contains

  subroutine create_from_integer(self, communicator, context, stat, errmsg)
    class(gpuemit_exchange), intent(out) :: self
    integer(int32), intent(in) :: communicator
    type(gpuemit_context), intent(in), optional :: context
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int) :: status, ignored

    if (present(context)) then
      self%context = context
    else
      status = c_gpuemit_context_create("cpu" // c_null_char, self%context%handle)
      if (status /= GPUEMIT_OK) call fail(status, text_of(c_gpuemit_last_error()))
    end if
    status = c_create(self%context%handle, communicator, self%handle)
    self%owns_context = .not. present(context) .and. status == GPUEMIT_OK
    if (.not. present(context) .and. status /= GPUEMIT_OK) call self%context%destroy(ignored)
    call report(status, stat, errmsg)
  end subroutine create_from_integer

  subroutine create_from_wide(self, communicator, context, stat, errmsg)
    class(gpuemit_exchange), intent(out) :: self
    integer(int64), intent(in) :: communicator
    type(gpuemit_context), intent(in), optional :: context
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call self%create_from_integer(int(communicator, int32), context, stat, errmsg)
  end subroutine create_from_wide

  subroutine create_from_type(self, communicator, context, stat, errmsg)
    class(gpuemit_exchange), intent(out) :: self
    type(MPI_Comm), intent(in) :: communicator
    type(gpuemit_context), intent(in), optional :: context
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call self%create_from_integer(communicator%MPI_VAL, context, stat, errmsg)
  end subroutine create_from_type

  subroutine destroy(self, stat, errmsg)
    class(gpuemit_exchange), intent(inout) :: self
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: ignored

    call report(c_destroy(self%handle), stat, errmsg)
    if (self%owns_context) call self%context%destroy(ignored)
    self%handle = c_null_ptr
    self%owns_context = .false.
  end subroutine destroy

  !> Moves row i of the buffers to `ranks(i)`, in place; -1 drops it. `count` is the new length.
  subroutine migrate(self, buffers, ranks, count, unordered, grow, stat, errmsg)
    class(gpuemit_exchange), intent(in) :: self
    type(gpuemit_buffer), intent(in) :: buffers(:), ranks
    integer(int64), intent(out), optional :: count
    class(*), intent(in), optional :: unordered, grow
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_migrate(self%handle, size(buffers, kind=int32), [buffers%handle], ranks%handle, &
        flag(unordered, GPUEMIT_UNORDERED) + flag(grow, GPUEMIT_GROW), count), stat, errmsg)
  end subroutine migrate

  !> Plans to copy row `rows(j)`, or else row j, to `ranks(j)`. `count` rows will arrive here.
  subroutine plan(self, rows, ranks, count, base, stat, errmsg)
    class(gpuemit_exchange), intent(in) :: self
    type(gpuemit_buffer), intent(in), optional :: rows
    type(gpuemit_buffer), intent(in) :: ranks
    integer(int64), intent(out), optional :: count
    class(*), intent(in), optional :: base
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: list

    list = c_null_ptr
    if (present(rows)) list = rows%handle
    call report(c_plan(self%handle, list, base_of(base), ranks%handle, count), stat, errmsg)
  end subroutine plan

  !> Copies rows by the plan. An output may be its input.
  subroutine send(self, inputs, outputs, append, grow, stat, errmsg)
    class(gpuemit_exchange), intent(in) :: self
    type(gpuemit_buffer), intent(in) :: inputs(:), outputs(:)
    class(*), intent(in), optional :: append, grow
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call require_pairs(inputs, outputs)
    call report(c_send(self%handle, size(inputs, kind=int32), [inputs%handle], [outputs%handle], &
        flag(append, GPUEMIT_APPEND) + flag(grow, GPUEMIT_GROW)), stat, errmsg)
  end subroutine send

  !> The inputs have a row for each one received. Row j of the outputs answers the plan's entry j.
  subroutine reply(self, inputs, outputs, grow, stat, errmsg)
    class(gpuemit_exchange), intent(in) :: self
    type(gpuemit_buffer), intent(in) :: inputs(:), outputs(:)
    class(*), intent(in), optional :: grow
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call require_pairs(inputs, outputs)
    call report(c_reply(self%handle, size(inputs, kind=int32), [inputs%handle], [outputs%handle], &
        flag(grow, GPUEMIT_GROW)), stat, errmsg)
  end subroutine reply

  include "arrays.inc"

  subroutine require_pairs(inputs, outputs)
    type(gpuemit_buffer), intent(in) :: inputs(:), outputs(:)

    if (size(inputs) == size(outputs)) return
    call fail(GPUEMIT_INVALID_ARGUMENT, "outputs: there must be one for each input")
  end subroutine require_pairs

  subroutine fail(status, cause)
    integer(c_int), intent(in) :: status
    character(*), intent(in) :: cause

    call c_fail(status, trim(cause) // c_null_char)
  end subroutine fail

  subroutine report(status, stat, errmsg)
    integer(c_int), intent(in) :: status
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call store(int(status, int64), stat)
    if (status == GPUEMIT_OK) return
    call announce(text_of(c_gpuemit_status_name(status)) // ": " // text_of(c_last_error()), &
        logical(present(stat), c_int), errmsg)
  end subroutine report
end module gpuemit_mpi
