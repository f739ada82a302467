!> A fountain of particles in seven arrays. Each step appends births, moves every particle, and
!! removes the dead in place. No step waits for the device, so an overflow shows only afterwards.
program particles
  use, intrinsic :: iso_fortran_env, only: int64
  use gpuemit
  implicit none (type, external)
  integer, parameter :: steps = 200, births_per_step = 1000, first_capacity = 10000
  character(*), parameter :: names(*) = [character(4) :: "x", "y", "z", "vx", "vy", "vz", "life"]
  integer, parameter :: life = 7

  type(gpuemit_context) :: context
  type(gpuemit_buffer) :: state(size(names)), population, history
  type(gpuemit_kernel) :: give_birth, move
  integer(int64) :: step, done, capacity
  integer :: k, stat, last
  character(200) :: message

  call context%create()
  call population%create(context, GPUEMIT_INT32, 1)
  call history%create(context, GPUEMIT_INT32, steps)
  call give_birth%create(context, &
      "float angle = 0.1f * (step + i);" // &
      "x.emit(0); y.emit(0); z.emit(0);" // &
      "vx.emit(cosf(angle)); vy.emit(sinf(angle)); vz.emit(5);" // &
      "life.emit(12 + i % 40);")
  call move%create(context, &
      "x[i] += dt * vx[i]; y[i] += dt * vy[i]; z[i] += dt * vz[i];" // &
      "vz[i] -= dt * 9.81f; life[i] -= 1;")
  call move%bind_scalar("dt", 0.02)
  do k = 1, size(state)
    call state(k)%create(context, GPUEMIT_FLOAT32, first_capacity)
    call give_birth%bind_output(names(k), state(k), most_per_item=1, append=.true.)
    call move%bind_writable(names(k), state(k))
  end do

  done = 0
  do while (done < steps)
    do step = done + 1, steps
      call give_birth%bind_scalar("step", step)
      call give_birth%run(births_per_step)
      call move%run(state(life))
      call gpuemit_compact(state, state(life) > 0, state)
      call state(life)%store_length(population)
      call gpuemit_append(population, history)
    end do

    ! Births that do not fit are not added, and no later call touches the arrays or the history.
    ! So the history tells which step to start again from.
    call context%synchronize(stat, message)
    done = history%length()
    if (stat == GPUEMIT_OVERFLOW) then
      capacity = 2 * (state(life)%length() + births_per_step)
      print "(a, i0, a, i0)", "step ", done + 1, " overflowed: growing to ", capacity
      do k = 1, size(state)
        call state(k)%reserve(capacity)
      end do
    else if (stat /= GPUEMIT_OK) then
      error stop trim(message)
    end if
  end do

  call history%read(last, first=steps)
  print "(a, i0, a, i0, a)", "after ", steps, " steps: ", last, " particles"
  call context%destroy()
end program particles
