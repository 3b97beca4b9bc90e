! The lowest mode of a basin, whose frequency on the grid is known. The host has a decomposition of
! its own, in bands of rows, and each rank allocates only its band, with global bounds.
program seiche
  use, intrinsic :: iso_c_binding
  use mpi
  use basin
  implicit none
  integer(c_int64_t), parameter :: nx = 32, ny = 100, steps = 300
  real(c_double), parameter :: k = acos(-1d0) / ny, courant = 0.5d0
  real(c_double), allocatable :: level(:, :), flow(:, :), mode(:, :)
  real(c_double) :: frequency, error
  integer(c_int64_t), allocatable :: first(:), last(:)
  integer(c_int64_t) :: j, low, high
  type(basin_context) :: ctx
  integer :: provided, rank, ranks, ierror

  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided, ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierror)
  low = ny * rank / ranks + 1
  high = ny * (rank + 1) / ranks

  ctx = basin_context_new()
  call check(basin_context_set_comm(ctx, MPI_COMM_WORLD))
  call check(basin_context_set_size(ctx, 'nx', nx))
  call check(basin_context_set_size(ctx, 'ny', ny))
  call check(basin_context_set_block(ctx, 'slosh', 'level', [1_c_int64_t, low], [nx, high]))
  ! The faces follow the cells, and the last rank has one row more.
  call check(basin_context_block(ctx, 'slosh', 'flow', first, last))
  allocate (mode(nx, low:high), flow(first(1):last(1), first(2):last(2)))
  do j = low, high
    mode(:, j) = cos(k * (j - 0.5d0))
  end do
  level = mode
  flow = 0

  call check(basin_slosh(ctx, level, flow, courant, steps))

  frequency = 2 * asin(courant * sin(k / 2))
  error = maxval(abs(level - mode * cos(frequency * (steps + 0.5d0)) / cos(frequency / 2)))
  call MPI_Allreduce(MPI_IN_PLACE, error, 1, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD, ierror)
  if (rank == 0) print '(a, es8.1)', 'error:', error
  call basin_context_free(ctx)
  call MPI_Finalize(ierror)

contains

  subroutine check(status)
    integer, intent(in) :: status
    if (status == basin_ok) return
    print *, basin_context_error(ctx)
    call MPI_Abort(MPI_COMM_WORLD, status, ierror)
  end subroutine
end program
