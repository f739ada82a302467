  ! The procedures of gpuemit_buffer that make and end one.

  !> Makes an empty buffer on the context's device, of `width` (1) scalars of `type` an item.
  subroutine create(self, context, type, capacity, width, stat, errmsg)
    class(gpuemit_buffer), intent(out) :: self
    type(gpuemit_context), intent(in) :: context
    integer(c_int), intent(in) :: type
    class(*), intent(in) :: capacity
    class(*), intent(in), optional :: width
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_buffer_create(context%handle, type, whole(width, 1_int64), &
        whole(capacity), self%handle), stat, errmsg)
  end subroutine create

  !> Makes an empty buffer whose items are like the elements of `mold`.
  subroutine create_like(self, context, mold, capacity, stat, errmsg)
    class(gpuemit_buffer), intent(out) :: self
    type(gpuemit_context), intent(in) :: context
    type(*), intent(in) :: mold(..)
    class(*), intent(in) :: capacity
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(array_info) :: about

    about = info_of(mold)
    call self%create(context, about%type, capacity, width_of(about, about%type), stat, errmsg)
  end subroutine create_like

  !> Makes a buffer with a copy of any array, in array element order.
  subroutine create_copy(buffer, context, about, stat, errmsg)
    type(gpuemit_buffer), intent(out) :: buffer
    type(gpuemit_context), intent(in) :: context
    type(array_info), intent(in) :: about
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call buffer%create(context, about%type, about%elements, width_of(about, about%type), stat, &
        errmsg)
    if (c_associated(buffer%handle)) call copy_in(buffer, about, stat=stat, errmsg=errmsg)
  end subroutine create_copy

  include "register.inc"

  !> As `register`, for an array of a bind(c) type.
  subroutine register_records(self, context, array, length, type, width, read_only, pin, &
      device_only, stat, errmsg, stream_ordered)
    class(gpuemit_buffer), intent(out) :: self
    type(gpuemit_context), intent(in) :: context
    type(*), intent(in), target :: array(..)
    class(*), intent(in), optional :: length, width
    integer(c_int), intent(in), optional :: type
    class(*), intent(in), optional :: read_only, pin, device_only, stream_ordered
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(array_info) :: about

    about = info_of(array)
    if (refused(about%type /= GPUEMIT_UINT8, "array: is not of records; use register", stat, &
        errmsg)) return
    if (rank(array) > 0) then
      if (refused(ubound(array, rank(array), int64) == -1, &
          "array: is assumed-size, or its bounds are reversed", stat, errmsg)) return
    end if
    if (refused(is_temporary(array), "array: is a copy that ends with this call, as a section " // &
        "of components is", stat, errmsg)) return
    call adopt(self, context%handle, about, memory_flags(read_only, pin, device_only, &
        stream_ordered=stream_ordered), length, &
        type, width, stat, errmsg)
  end subroutine register_records

  !> Uses memory at a host or device address, such as C_DEVLOC or ACC_DEVICEPTR gives.
  subroutine register_address(self, context, address, type, capacity, length, width, read_only, &
      pin, device_only, stat, errmsg, stream_ordered)
    class(gpuemit_buffer), intent(out) :: self
    type(gpuemit_context), intent(in) :: context
    type(c_ptr), intent(in) :: address
    integer(c_int), intent(in) :: type
    class(*), intent(in) :: capacity
    class(*), intent(in), optional :: length, width
    class(*), intent(in), optional :: read_only, pin, device_only, stream_ordered
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_buffer_register(context%handle, address, type, whole(width, 1_int64), &
        whole(length, whole(capacity)), whole(capacity), memory_flags(read_only, pin, &
        device_only, stream_ordered=stream_ordered), self%handle), stat, errmsg)
  end subroutine register_address

  subroutine adopt(buffer, context, about, flags, length, type, width, stat, errmsg)
    type(gpuemit_buffer), intent(out) :: buffer
    type(c_ptr), intent(in) :: context
    type(array_info), intent(in) :: about
    integer(int32), intent(in) :: flags
    class(*), intent(in), optional :: length, width
    integer(c_int), intent(in), optional :: type
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int) :: scalar
    integer(int64) :: scalars, items

    if (refused(logical(.not. about%contiguous), &
        "array: is not contiguous, so only a copy of it can be made", stat, errmsg)) return
    scalar = about%type
    if (present(type)) scalar = type
    scalars = whole(width, merge(1_int64, width_of(about, scalar), scalar == GPUEMIT_BIT))
    if (undivided(about, scalar, scalars, items, stat, errmsg)) return
    call report(c_gpuemit_buffer_register(context, about%address, scalar, scalars, whole(length, &
        items), items, flags, buffer%handle), stat, errmsg)
  end subroutine adopt

  !> Counts the items in an array, and refuses one that ends inside an item.
  logical function undivided(about, type, width, items, stat, errmsg)
    type(array_info), intent(in) :: about
    integer(c_int), intent(in) :: type
    integer(int64), intent(in) :: width
    integer(int64), intent(out) :: items
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int64) :: bits

    bits = 8 * bytes_of(about)
    items = bits / bits_of(type) / max(width, 1_int64)
    undivided = refused(items * width * bits_of(type) /= bits, &
        "array: does not hold a whole number of items", stat, errmsg)
  end function undivided

  pure integer(int32) function memory_flags(read_only, pin, device_only, stream_ordered)
    class(*), intent(in), optional :: read_only, pin, device_only, stream_ordered

    memory_flags = flag(read_only, GPUEMIT_READ_ONLY) + flag(pin, GPUEMIT_PIN) + &
        flag(device_only, GPUEMIT_DEVICE_ONLY) + flag(stream_ordered, GPUEMIT_STREAM_ORDERED)
  end function memory_flags

  !> A window into the capacity, which starts full and has a length of its own.
  type(gpuemit_buffer) function slice(self, first, length, stat, errmsg)
    class(gpuemit_buffer), intent(in) :: self
    class(*), intent(in) :: first, length
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_buffer_slice(self%handle, whole(first) - 1, whole(length), &
        slice%handle), stat, errmsg)
  end function slice

  !> A read-only view of the scalar that has `byte_offset` bytes before it in every item.
  type(gpuemit_buffer) function field(self, byte_offset, type, stat, errmsg)
    class(gpuemit_buffer), intent(in) :: self
    class(*), intent(in) :: byte_offset
    integer(c_int), intent(in) :: type
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_buffer_field(self%handle, whole(byte_offset), type, field%handle), stat, &
        errmsg)
  end function field

  !> Ends the buffer and what was made from it. A registered array is the caller's again.
  subroutine destroy(self, stat, errmsg)
    class(gpuemit_buffer), intent(inout) :: self
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_buffer_destroy(self%handle), stat, errmsg)
    self%handle = c_null_ptr
  end subroutine destroy
