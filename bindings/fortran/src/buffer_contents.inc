  ! The procedures of gpuemit_buffer for its shape, its length and its items.

  !> Gives the type of each scalar, and how many an item has.
  subroutine describe(self, type, width, stat, errmsg)
    class(gpuemit_buffer), intent(in) :: self
    integer(c_int), intent(out), optional :: type
    integer(int64), intent(out), optional :: width
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_buffer_describe(self%handle, type, width), stat, errmsg)
  end subroutine describe

  !> How many items the buffer can hold.
  integer(int64) function capacity(self, stat, errmsg)
    class(gpuemit_buffer), intent(in) :: self
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_buffer_describe(self%handle, capacity=capacity), stat, errmsg)
  end function capacity

  !> The first item's address, on the device or the host. `reserve` may change it.
  type(c_ptr) function address(self, stat, errmsg)
    class(gpuemit_buffer), intent(in) :: self
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_buffer_data(self%handle, address), stat, errmsg)
  end function address

  !> Grows a created buffer, and keeps its items.
  subroutine reserve(self, capacity, stat, errmsg)
    class(gpuemit_buffer), intent(in) :: self
    class(*), intent(in) :: capacity
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_buffer_reserve(self%handle, whole(capacity)), stat, errmsg)
  end subroutine reserve

  !> Waits, and gives how many items the buffer holds, even when it reports a fault.
  integer(int64) function length(self, stat, errmsg)
    class(gpuemit_buffer), intent(in) :: self
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_buffer_length(self%handle, length), stat, errmsg)
  end function length

  !> Waits, and gives the length that the call which overflowed the buffer needed; else its
  !! length. Calls after that one did no work and are not counted. A result above the capacity is
  !! the report of that overflow, which is not a failure here.
  integer(int64) function required(self, stat, errmsg)
    class(gpuemit_buffer), intent(in) :: self
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int) :: status

    status = c_gpuemit_buffer_required(self%handle, required)
    if (status == GPUEMIT_OVERFLOW) then
      if (required > self%capacity()) status = GPUEMIT_OK
    end if
    call report(status, stat, errmsg)
  end function required

  !> Sets the length, and leaves the memory as it is.
  subroutine set_length(self, length, stat, errmsg)
    class(gpuemit_buffer), intent(in) :: self
    class(*), intent(in) :: length
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_buffer_set_length(self%handle, whole(length)), stat, errmsg)
  end subroutine set_length

  !> Gives the length to the buffers that the caller's own kernel will fill, with no wait. `length`
  !! points to how many items the kernel may use, in the device's memory.
  subroutine share_length(self, outputs, length, stat, errmsg)
    class(gpuemit_buffer), intent(in) :: self
    type(gpuemit_buffer), intent(in) :: outputs(:)
    integer(int64), pointer, intent(out), optional :: length
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: address

    call report(c_gpuemit_buffer_share_length(self%handle, size(outputs), [outputs%handle], &
        address), stat, errmsg)
    if (present(length)) call c_f_pointer(address, length)
  end subroutine share_length

  !> Puts the length into a buffer of one integer, with no wait.
  subroutine store_length(self, destination, stat, errmsg)
    class(gpuemit_buffer), intent(in) :: self
    type(gpuemit_buffer), intent(in) :: destination
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_buffer_store_length(self%handle, destination%handle), stat, errmsg)
  end subroutine store_length

  !> Puts how many items the last call needed here into a buffer of one integer, with no wait, and
  !! clears the overflow if they did not fit. It is for outputs that are meant to be cut short.
  subroutine store_required(self, destination, stat, errmsg)
    class(gpuemit_buffer), intent(in) :: self
    type(gpuemit_buffer), intent(in) :: destination
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_buffer_store_required(self%handle, destination%handle), stat, errmsg)
  end subroutine store_required

  !> Takes the length from a buffer's first integer, with no wait.
  subroutine load_length(self, source, stat, errmsg)
    class(gpuemit_buffer), intent(in) :: self
    type(gpuemit_buffer), intent(in) :: source
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_buffer_load_length(self%handle, source%handle), stat, errmsg)
  end subroutine load_length

  !> Waits, and copies an array, or its first `length` items, in at `first` (1). The buffer's length
  !! grows to cover them. Bits come packed in integers.
  subroutine copy_in(buffer, about, first, length, stat, errmsg)
    type(gpuemit_buffer), intent(in) :: buffer
    type(array_info), intent(in) :: about
    class(*), intent(in), optional :: first, length
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int64) :: items

    if (misfits(buffer, about, items, length, stat, errmsg)) return
    call report(c_gpuemit_buffer_write(buffer%handle, base_of(first) - 1, items, about%address), &
        stat, errmsg)
  end subroutine copy_in

  !> Waits, and fills an array, or its first `length` items, with the items from `first` (1) on.
  subroutine copy_out(buffer, about, first, length, as_bytes, stat, errmsg)
    type(gpuemit_buffer), intent(in) :: buffer
    type(array_info), intent(in) :: about
    class(*), intent(in), optional :: first, length, as_bytes
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int64) :: items

    if (about%derived) then
      if (refused(.not. is_set(as_bytes), "read: array: " // bytes_only, stat, errmsg)) return
    end if
    if (misfits(buffer, about, items, length, stat, errmsg)) return
    call report(c_gpuemit_buffer_read(buffer%handle, base_of(first) - 1, items, about%address), &
        stat, errmsg)
  end subroutine copy_out

  !> Refuses an array that is not made of the buffer's items, or has fewer than `length` of them.
  logical function misfits(buffer, about, items, length, stat, errmsg)
    type(gpuemit_buffer), intent(in) :: buffer
    type(array_info), intent(in) :: about
    integer(int64), intent(out) :: items
    class(*), intent(in), optional :: length
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int) :: status, type
    integer(int64) :: width

    misfits = .true.
    status = c_gpuemit_buffer_describe(buffer%handle, type, width)
    call report(status, stat, errmsg)
    if (status /= GPUEMIT_OK) return
    if (refused(.not. agrees(about, type), "the values differ in type or kind from the buffer", &
        stat, errmsg)) return
    if (undivided(about, type, width, items, stat, errmsg)) return
    misfits = refused(whole(length, items) > items, "length: is past the end of the array", stat, &
        errmsg)
    items = whole(length, items)
  end function misfits

  !> Refuses an item of another type. The library checks its size.
  logical function unlike(output, item, stat, errmsg)
    type(gpuemit_buffer), intent(in) :: output
    type(array_info), intent(in) :: item
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int64) :: items

    unlike = misfits(output, item, items, stat=stat, errmsg=errmsg)
  end function unlike
