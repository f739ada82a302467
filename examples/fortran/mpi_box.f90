!> Soft particles in a periodic box, of which each MPI rank owns a slab. In each step the particles
!! migrate, those near a slab's lower face are copied as ghosts to the ranks below, and the forces
!! on the ghosts go back. Forces are summed as integers, so any number of ranks gives one answer.
program mpi_box
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use gpuemit_mpi, only: gpuemit_exchange
  use mpi_f08
  implicit none (type, external)
  integer, parameter :: total = 1000, capacity = 2 * total, steps = 20
  real(real64), parameter :: box = 6, cutoff = 1, dt = 0.02_real64, force_unit = 2.0_real64**(-40)

  real(real64), dimension(capacity) :: x, y, z, vx, vy, vz, charge
  integer :: id(capacity), life(capacity), owner(capacity)
  integer(int64) :: force(3, capacity)
  type(gpuemit_exchange) :: exchange
  integer :: me, ranks, n, ghosts, step

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, me)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call exchange%create(MPI_COMM_WORLD)
  call place_particles()
  do step = 1, steps
    call move_particles()
    call exchange_and_interact()
  end do
  call print_summary()
  call exchange%destroy()
  call MPI_Finalize()

contains

  subroutine exchange_and_interact()
    integer, allocatable :: rows(:), takers(:), near(:)
    integer(int64), allocatable :: returned(:, :)
    integer :: i, hop

    owner(:n) = merge(slab_of(x(:n)), -1, life(:n) > 0)
    call exchange%migrate_arrays(owner, n, x, y, z, vx, vy, vz, charge, id, life, unordered=.true.)

    allocate (rows(0), takers(0))
    do hop = 1, ceiling(cutoff * ranks / box)
      near = pack([(i, i = 1, n)], x(:n) - box * (me + 1 - hop) / ranks < cutoff)
      rows = [rows, near]
      takers = [takers, spread(modulo(me - hop, ranks), 1, size(near))]
    end do
    call exchange%plan_arrays(rows, takers, ghosts)
    call exchange%send_arrays(n, x, y, z, charge)

    call compute_forces()
    allocate (returned(3, size(rows)))
    call exchange%reply_arrays(force(:, n + 1:n + ghosts), returned)
    do i = 1, size(rows)
      force(:, rows(i)) = force(:, rows(i)) + returned(:, i)
    end do
  end subroutine exchange_and_interact

  elemental integer function slab_of(position)
    real(real64), intent(in) :: position

    slab_of = min(int(position / box * ranks), ranks - 1)
  end function slab_of

  ! Each rank begins with any share of them. One in ten dies on the way.
  subroutine place_particles()
    integer :: k

    n = (total - me + ranks - 1) / ranks
    id(:n) = [(k, k = me + 1, total, ranks)]
    x(:n) = box * scattered(2)
    y(:n) = box * scattered(3)
    z(:n) = box * scattered(5)
    vx(:n) = 8 * scattered(7) - 4
    vy(:n) = 8 * scattered(11) - 4
    vz(:n) = 8 * scattered(13) - 4
    charge(:n) = 1 + scattered(17)
    life(:n) = merge(steps / 2, steps + 1, modulo(id(:n), 10) == 0)
    force = 0
  end subroutine place_particles

  function scattered(prime) result(fractions)
    integer, intent(in) :: prime
    real(real64) :: fractions(n)

    fractions = modulo(id(:n) * sqrt(real(prime, real64)), 1.0_real64)
  end function scattered

  subroutine move_particles()
    vx(:n) = vx(:n) + dt * force_unit * force(1, :n)
    vy(:n) = vy(:n) + dt * force_unit * force(2, :n)
    vz(:n) = vz(:n) + dt * force_unit * force(3, :n)
    x(:n) = modulo(x(:n) + dt * vx(:n), box)
    y(:n) = modulo(y(:n) + dt * vy(:n), box)
    z(:n) = modulo(z(:n) + dt * vz(:n), box)
    life(:n) = life(:n) - 1
  end subroutine move_particles

  ! Each pair is met once, on the rank of the particle that is lower along x.
  subroutine compute_forces()
    real(real64) :: apart(3), shift
    integer(int64) :: push(3)
    integer :: i, j

    force = 0
    do j = 2, n + ghosts
      ! A ghost from this slab or a lower one has come around the box.
      shift = merge(box, 0.0_real64, j > n .and. slab_of(x(j)) <= me)
      do i = 1, min(j - 1, n)
        apart = [(x(j) - x(i)) + shift, y(j) - y(i), z(j) - z(i)]
        if (abs(apart(1)) >= cutoff) cycle
        apart(2:) = apart(2:) - box * anint(apart(2:) / box)
        if (sum(apart**2) >= cutoff**2) cycle
        push = nint((charge(i) * charge(j)) * (cutoff**2 - sum(apart**2)) * apart / force_unit, &
            int64)
        force(:, i) = force(:, i) - push
        force(:, j) = force(:, j) + push
      end do
    end do
  end subroutine compute_forces

  subroutine print_summary()
    integer(int64) :: sums(4), checksum

    sums = [int(n, int64), sum(force(:, :n), dim=2)]
    checksum = iparity(transfer(id(:n) * (x(:n) + y(:n) + z(:n)), checksum, n))
    call MPI_Allreduce(MPI_IN_PLACE, sums, 4, MPI_INTEGER8, MPI_SUM, MPI_COMM_WORLD)
    call MPI_Allreduce(MPI_IN_PLACE, checksum, 1, MPI_INTEGER8, MPI_BXOR, MPI_COMM_WORLD)
    if (me == 0) print "(i0, ' particles, net force', 3(1x, i0), ', checksum ', z0)", sums, checksum
  end subroutine print_summary
end program mpi_box
