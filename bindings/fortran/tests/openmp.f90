!> Packs arrays that lie on the device under OpenMP, or on the host if there is no device.
program test_openmp
  use, intrinsic :: iso_fortran_env, only: int64
  use checks, only: check
  use gpuemit
  use omp_lib, only: omp_is_initial_device
  implicit none (type, external)
  integer, parameter :: n = 1000000
  integer, target, save :: a(n), b(n)
  type(gpuemit_context) :: context
  type(gpuemit_buffer) :: from, to
  integer(int64) :: kept
  integer :: i
  logical :: on_gpu

  !$omp target map(from: on_gpu)
  on_gpu = .not. omp_is_initial_device()
  !$omp end target
  call context%create()
  call check(on_gpu .eqv. context%device() /= "cpu", "OpenMP and the context use one device")

  !$omp target data map(from: a, b)
  !$omp target teams distribute parallel do
  do i = 1, n
    a(i) = mod(7 * i, 1000)
  end do
  !$omp target data use_device_addr(a, b)
  call from%register(context, a, device_only=on_gpu)
  call to%register(context, b, device_only=on_gpu)
  !$omp end target data
  call gpuemit_compact(from, from > 600, to, kept)
  call context%destroy()
  !$omp end target data

  call check(kept == count(a > 600), "the count")
  call check(all(b(:kept) == pack(a, a > 600)), "the items")
  print "(i0, a)", kept, " kept"
end program test_openmp
