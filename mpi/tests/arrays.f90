!> The Fortran module under `use mpi`, on three ranks in a ring.
program arrays
  use, intrinsic :: iso_c_binding, only: c_double, c_int
  use, intrinsic :: iso_fortran_env, only: int8, int64, real64
  use gpuemit
  use gpuemit_mpi, only: gpuemit_exchange
  use mpi
  implicit none (type, external)

  type, bind(c) :: record
    real(c_double) :: weight
    integer(c_int) :: id
  end type record

  type(gpuemit_context) :: context
  type(gpuemit_exchange) :: exchange
  integer :: me, next, last, error, stat
  character(200) :: message

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, me, error)
  next = modulo(me + 1, 3)
  last = modulo(me - 1, 3)
  call context%create()
  call exchange%create(MPI_COMM_WORLD, context)
  call migrates_every_kind_of_array()
  call sends_and_replies()
  call fails_together()
  call takes_buffers()
  call exchange%destroy()
  call context%destroy()
  call MPI_Finalize(error)

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what

    if (.not. holds) error stop "failed: " // what
  end subroutine expect

  subroutine expect_failure(status, words)
    integer, intent(in) :: status
    character(*), intent(in) :: words

    call expect(stat == status .and. index(message, words) > 0, words // ", but " // trim(message))
  end subroutine expect_failure

  subroutine migrates_every_kind_of_array()
    integer :: id(5), wanted(4), strided(10), k, n
    real(real64) :: position(3, 5)
    logical :: odd(5)
    character(3) :: name(5)
    complex :: wave(5)
    type(record) :: records(5), parts(5)

    id = [(10 * me + k, k = 1, 5)]
    position = reshape([(id(k), 2 * id(k), 3 * id(k), k = 1, 5)], [3, 5])
    odd = btest(id, 0)
    name = repeat("-", 2) // achar(id + 64)
    wave = cmplx(id, -id)
    records = [(record(0.5_real64, id(k)), k = 1, 5)]
    parts = records
    strided = -1
    strided(::2) = id
    n = 5
    call exchange%migrate_arrays(int([next, me, -1, next, me], int8), n, id, position, odd, name, &
        wave, records, strided(::2), parts%id, as_bytes=.true.)
    wanted = [10 * me + 2, 10 * me + 5, 10 * last + 1, 10 * last + 4]
    call expect(n == 4 .and. all(id(:4) == wanted), "integers")
    call expect(all(nint(position(:, :4)) == spread(wanted, 1, 3) * spread([1, 2, 3], 2, 4)), &
        "rows")
    call expect(all(odd(:4) .eqv. btest(wanted, 0)), "logicals")
    call expect(all(name(:4) == "--" // achar(wanted + 64)), "characters")
    call expect(all(nint(aimag(wave(:4))) == -wanted), "complex numbers")
    call expect(all(records(:4)%id == wanted), "records")
    call expect(all(strided(:8:2) == wanted) .and. all(strided(2::2) == -1), "a section")
    call expect(all(parts(:4)%id == wanted) .and. all(nint(2 * parts%weight) == 1), "components")
  end subroutine migrates_every_kind_of_array

  ! Rank 0 alone sends, so others have empty lists and sections.
  subroutine sends_and_replies()
    integer :: id(4), entries, answers(3), doubled(3)
    integer(int64) :: ghosts
    integer, parameter :: rows(3) = [2, 1, 2], takers(3) = [2, 2, 1]

    id = [10 * me + 1, 10 * me + 2, 0, 0]
    entries = merge(3, 0, me == 0)
    call exchange%plan_arrays(rows(:entries), takers(:entries), ghosts)
    call expect(ghosts == me, "the plan's count")
    call exchange%send_arrays(2, id)
    call expect(all(id(3:) == merge([2, 1], 0, [1, 2] <= me)), "ghosts")
    call exchange%reply_arrays(id(3:2 + ghosts) + 100 * me, answers(:entries), &
        2 * id(3:2 + ghosts), doubled(:entries))
    if (me == 0) call expect(all(answers == [202, 201, 102] .and. doubled == [4, 2, 4]), "answers")
  end subroutine sends_and_replies

  subroutine fails_together()
    integer :: id(2), n
    integer(int64) :: required, wide_stat
    type(record) :: records(2)

    id = [me, me]
    n = 2
    call exchange%migrate_arrays([1, 1], n, id, required=required, stat=stat, errmsg=message)
    call expect_failure(GPUEMIT_OVERFLOW, "rank 1: buffers[0]: needs 6 items")
    call expect(required == merge(6, 0, me == 1), "the rows required")
    call expect(n == 2 .and. all(id == me), "rows after a failure")
    n = merge(3, 2, me == 2)
    call exchange%migrate_arrays([0, 1, 2], n, id, stat=stat, errmsg=message)
    call expect_failure(GPUEMIT_INVALID_ARGUMENT, "rank 2: a1: has 2 rows, and count is 3")
    call exchange%send_arrays(0, n, stat=stat, errmsg=message)
    call expect_failure(GPUEMIT_INVALID_ARGUMENT, "rank 0: a1: is a scalar")
    call exchange%reply_arrays(id, id, id, stat=stat, errmsg=message)
    call expect_failure(GPUEMIT_INVALID_ARGUMENT, "one for each input")
    call exchange%send_arrays(0, id, records, stat=wide_stat, errmsg=message)
    stat = int(wide_stat)
    call expect_failure(GPUEMIT_INVALID_ARGUMENT, "rank 0: a2: is of a derived type")
  end subroutine fails_together

  subroutine takes_buffers()
    type(gpuemit_buffer) :: ids, ranks, rows, copies
    integer :: found(3)
    integer(int64) :: count

    call ids%create_from(context, [me, me + 10])
    call ranks%create_from(context, [next, next])
    call exchange%migrate([ids], ranks, count)
    call ids%read(found(:2))
    call expect(count == 2 .and. all(found(:2) == [last, last + 10]), "migrated buffers")
    call rows%create_from(context, [2])
    call ranks%create_from(context, [last])
    call exchange%plan(rows, ranks, count)
    call exchange%send([ids], [ids], append=.true., grow=.true.)
    call ids%read(found)
    call expect(count == 1 .and. found(3) == me + 10, "sent buffers")
    call copies%create_like(context, found, 0)
    call exchange%reply([ids%slice(3, 1)], [copies], grow=.true.)
    call copies%read(found(:1))
    call expect(found(1) == last + 10, "answers in buffers")
  end subroutine takes_buffers
end program arrays
