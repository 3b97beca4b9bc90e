! Uses the modules of plate.stn, mesh.stn and awkward.stn together.
! It runs the one scenario that its argument names.
program host
  use, intrinsic :: iso_c_binding
  use plate
  use mesh
  use n2d_heat_e
  implicit none

  character(32) :: scenario
  type(plate_context) :: dense
  type(mesh_context) :: sparse
  type(n2d_heat_e_context) :: awkward

  dense = plate_context_new()
  sparse = mesh_context_new()
  awkward = n2d_heat_e_context_new()
  call get_command_argument(1, scenario)
  select case (scenario)
  case ("optional_arguments"); call optional_arguments
  case ("sections"); call sections
  case ("errors"); call errors
  case ("sparse_forms"); call sparse_forms
  case ("maps"); call maps
  case ("masks"); call masks
  case ("awkward_names"); call awkward_names
  case default; error stop "no such scenario"
  end select
  call plate_context_free(dense)
  call mesh_context_free(sparse)
  call n2d_heat_e_context_free(awkward)

contains

  subroutine check(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    if (.not. condition) error stop what
  end subroutine

  subroutine check_near(found, expected, what)
    real(c_double), intent(in) :: found(:), expected(:)
    character(*), intent(in) :: what
    call check(all(abs(found - expected) < 1d-6), what)
  end subroutine

  subroutine optional_arguments
    real(c_float) :: u(1, 1)
    integer(c_int64_t) :: total
    u = 1
    call check(plate_diffuse(dense, u, steps=1_c_int64_t) == plate_ok, "a default")
    call check(abs(u(1, 1) - 0.2) < 1e-6, "alpha is 0.2")
    total = 10
    call check(plate_tally(dense, int([1, 2, 3], c_int8_t), total) == plate_ok, "an absent size")
    call check(total == 16, "the array gives the size")
  end subroutine

  subroutine sections
    real(c_double) :: a(3, 2), r(6, 2), total
    a = reshape([1, 2, 3, 4, 5, 6], shape(a))
    r = 0
    call check(plate_context_set_size(dense, "nx", 3_c_int64_t) == plate_ok, "nx comes first")
    call check(plate_scale(dense, a(:, 2:1:-1), 10d0, r(1:5:2, :), total) == plate_ok, "sections")
    call check_near([r, total], 1d0 * [40, 0, 50, 0, 60, 0, 10, 0, 20, 0, 30, 0, 21], "in place")
  end subroutine

  subroutine errors
    integer(c_int64_t) :: quotient
    real(c_double) :: empty(0, 2), result(0, 2), total
    call check(plate_divide(dense, 13_c_int64_t, 1_c_int64_t, quotient) == plate_error_require, &
               "the status")
    call check(index(plate_context_error(dense), "13 is unlucky") > 0, "the message")
    call check(plate_scale(dense, empty, 1d0, result, total) == plate_ok, "empty arrays")
    call check(len(plate_context_error(dense)) == 0, "no message")
    call check(plate_error_device == plate_cancelled + 1, "the last status")
  end subroutine

  subroutine check_product(expected, what)
    real(c_double), intent(in) :: expected(2)
    character(*), intent(in) :: what
    real(c_double) :: y(2)
    call check(mesh_multiply(sparse, [1d0, 10d0], y) == mesh_ok, what)
    call check_near(y, expected, what)
  end subroutine

  subroutine sparse_forms
    real(c_double), parameter :: dense(2, 2) = reshape([2, 3, 0, 4], [2, 2])
    logical, parameter :: mask(2, 2) = dense > 0
    call check(mesh_context_bind_A(sparse, [2, 2], [1, 3, 4], [1, 2, 2], [2d0, 3d0, 4d0]) == 0, "CSR")
    call check_product([32d0, 40d0], "CSR product")
    call check(mesh_context_bind_A(sparse, [2, 2], reshape([2, 2, 1, 2], [2, 2]), [4d0, 3d0]) == 0, &
               "COO")
    call check_product([30d0, 40d0], "COO product")
    call check(mesh_context_update_A(sparse, [5d0, 6d0]) == mesh_ok, "update")
    call check_product([60d0, 50d0], "updated product")
    call check(mesh_context_bind_A(sparse, [2, 2], [1, 3, 4], [1, 2, 2], [2d0]) &
               == mesh_error_argument, "too few values")
    call check(index(mesh_context_error(sparse), "'values'") > 0, "the message names them")
    call check(mesh_context_bind_A(sparse, mask, pack(dense, mask)) == mesh_ok, "mask")
    call check_product([32d0, 40d0], "mask(j, i) is A[i, j]")
  end subroutine

  subroutine maps
    integer(c_int64_t) :: degree(4)
    call check(mesh_context_bind_ends(sparse, reshape([1, 2, 2, 3, 2, 4], [2, 3])) == 0, "bind")
    call check(mesh_degrees(sparse, degree) == mesh_ok, "call")
    call check(all(degree == [1, 3, 1, 1]), "nodes count from 1")
  end subroutine

  subroutine masks
    real(c_double) :: field(3, 2)
    integer(c_int64_t), allocatable :: points(:, :)
    call check(mesh_context_bind_Ocean(sparse, reshape([0, 0, 1, 1, 0, 0], [3, 2]) == 1) == 0, "bind")
    call check(mesh_spread(sparse, [7d0, 8d0], field) == mesh_ok, "call")
    call check_near([field], 1d0 * [0, 0, 7, 8, 0, 0], "the mask's order")
    call check(mesh_context_points_Ocean(sparse, points) == mesh_ok, "points")
    call check(all([points] == [1, 3, 2, 1]), "points count from 1")
  end subroutine

  subroutine awkward_names
    real(c_double) :: total
    call check(n2d_heat_e_context_new_(awkward, lambda=0d0, I=0d0, errno=0d0, linux=0d0, ctx_=0d0, &
                                       self=0d0, alpha__=1d0, alpha=10d0, Alpha_=100d0, size=0d0, &
                                       class=total) == n2d_heat_e_ok, "call")
    call check_near([total], [987d0], "each keyword reaches its parameter")
  end subroutine

end program
