#' Make points from directions, axes, rotations and real numbers
#'
#' Every analysis starts from points. They know their space and the coordinates that they came in,
#' and answers come back in those coordinates.
#'
#' Objects of class `circular`, and data frames of them, are points already: every function takes
#' them directly, with their units, zero and rotation, and as axes if their `modulo` is `"pi"`.
#' Angles of class `units` are converted.
#' `NA` of any type is a missing value, which each analysis treats by its `nan_policy`. Angles
#' within two turns of zero are wrapped. Larger ones are refused, since they are usually a code for
#' a missing value or in other units.
#'
#' `rmq_planes()` makes the poles of planes, as axes. `rmq_real()` makes a real factor, such as a
#' speed, to join to a direction with `rmq_product()`. Ranks and regions scale it by the data, so
#' that its unit and origin do not matter; [rmq_transport()] takes it as it is. For rotations, see
#' [rmq_rotations()], and for bearings, times and dates [rmq_compass()].
#'
#' @param angles A numeric vector, or a `circular` object.
#' @param angle_columns A matrix or data frame with one column for each angle. A vector is one
#'   point.
#' @param unit_vectors A matrix or data frame with one unit vector in each row, in any dimension.
#'   A vector is one point.
#' @param lat,lon Degrees north and degrees east.
#' @param dec,inc Declination, in degrees clockwise from north, and inclination, in degrees below
#'   the horizontal.
#' @param strike,dip Degrees clockwise from north, such that the plane dips to the right, and
#'   degrees below the horizontal, from 0 to 90.
#' @param values A numeric vector.
#' @param axial Whether the data are undirected lines, so that opposite directions are one point.
#'   For a torus, one value or one for each column. For `rmq_decinc()` the angles are then trend
#'   and plunge, and answers are in the lower hemisphere.
#' @param units `"degrees"`, `"radians"`, `"hours"`, or the length of one turn, such as 365.25.
#'   Plain numbers need it; a `circular` object has its own.
#' @param resolution The step to which the coordinates are rounded, or 0 for none; one number, or
#'   one for each column. By default it is read off the data.
#' @param ... Sets of points with the same number of rows, to be joined side by side; or
#'   [distributions][rmq_distributions], to be joined as independent factors.
#' @param points Points; for `rmq_factor()`, on a product.
#' @param counts How often each row occurs, as in a table of frequencies.
#' @param where For `rmq_antipodes()`, which gives the opposite directions: a logical vector of the
#'   rows to reverse, by default all. Axes and real factors stay, and rotations are refused.
#' @param factors The positions of the factors to keep.
#' @return An `rmq_points` object, with the fields `coordinates`, `vectors` (the factors' unit
#'   vectors side by side), `names`, `manifold` (the dimension of each factor) and `resolution`.
#'   It is a vector with one element for each row, and can be a column of a data frame or tibble;
#'   `as.data.frame()` gives the coordinates. `c()` and assignment convert to the coordinates of the
#'   first points. Two points are equal if they are one place. There is no arithmetic, but there
#'   are [summaries][rmq_summaries]. For plain numbers use `coordinates`: what strips the class,
#'   as `unlist()` does, gets complex numbers with an infinite real part.
#' @examplesIf rmq_ready()
#' wind <- rmq_circle(c(350, 10, 20, NA), units = "degrees")
#' wind[1:2]
#' rmq_torus(rmq_proteins()[c("phi", "psi")], units = "degrees")
#' place_and_time <- rmq_product(rmq_latlon(c(10, 20), c(0, 5)), rmq_circle(c(6, 18), "hours"))
#' rmq_factor(place_and_time, 1)
#' rmq_quantiles(with(rmq_faults(), rmq_planes(strike, dip)))$median
#' with(rmq_winds(), rmq_product(rmq_circle(jfk_direction, "degrees"), rmq_real(jfk_speed)))
#' rmq_repeat(rmq_circle(c(0, 90, 180), "degrees"), c(5, 2, 1))
#' @name rmq_points
NULL

#' @rdname rmq_points
#' @export
rmq_circle <- function(angles, units = NULL, resolution = NULL, axial = FALSE) {
  name <- if (is.null(dim(angles))) variable_name(substitute(angles))
  arguments <- list(
    angles = angles, units = units, resolution = resolution, axial = axial, name = name
  )
  call_engine("circle", arguments, call = sys.call())
}

# The name in `hour` or `table$hour`, for summaries and plots.
variable_name <- function(expression) {
  if (is.call(expression) && identical(expression[[1]], quote(`$`))) {
    expression <- expression[[3]]
  }
  if (is.name(expression)) as.character(expression)
}

#' @rdname rmq_points
#' @export
rmq_torus <- function(angle_columns, units = NULL, resolution = NULL, axial = FALSE) {
  forward("torus")
}

#' @rdname rmq_points
#' @export
rmq_sphere <- function(unit_vectors, resolution = NULL, axial = FALSE) {
  forward("sphere")
}

#' @rdname rmq_points
#' @export
rmq_latlon <- function(lat, lon, resolution = NULL) {
  forward("latlon")
}

#' @rdname rmq_points
#' @export
rmq_decinc <- function(dec, inc, resolution = NULL, axial = FALSE) {
  forward("decinc")
}

#' @rdname rmq_points
#' @export
rmq_planes <- function(strike, dip, resolution = NULL) {
  forward("planes")
}

#' @rdname rmq_points
#' @export
rmq_real <- function(values, resolution = NULL) {
  name <- if (is.null(dim(values))) variable_name(substitute(values))
  arguments <- list(values = values, resolution = resolution, name = name)
  call_engine("real", arguments, call = sys.call())
}

#' Make rotations of three-dimensional space
#'
#' The distance between two rotations is the angle of the rotation from one to the other. Answers
#' come back in the form that the data came in. Orientations that a crystal's symmetry makes
#' equivalent count as different.
#'
#' @param values An n x 3 x 3 array of matrices, with `values[i, , ]` the i-th; or a matrix or data
#'   frame with one unit quaternion, or three Euler angles, in each row. For a 3 x 3 x n array, give
#'   `aperm(values, c(3, 1, 2))`.
#' @param scalar_first For quaternions: `TRUE` for the order (w, x, y, z), and `FALSE` for
#'   (x, y, z, w). It must be given.
#' @param euler For Euler angles: their three axes. Capitals, as in Bunge's `"ZXZ"`, are axes that
#'   turn with the body, and small letters are fixed axes. It must be given.
#' @param units For Euler angles: `"degrees"` or `"radians"`. It must be given.
#' @inheritParams rmq_points
#' @return [Points][rmq_points], whose `vectors` are quaternions (x, y, z, w).
#' @examplesIf rmq_ready()
#' wrist <- subset(rmq_drill_rotations(), joint == "wrist" & !is.na(w))
#' rmq_quantiles(rmq_rotations(wrist[c("w", "x", "y", "z")], scalar_first = TRUE))$median
#' @export
rmq_rotations <- function(values, scalar_first = NULL, euler = NULL, units = NULL,
                          resolution = NULL) {
  forward("rotations")
}

#' @rdname rmq_points
#' @export
rmq_product <- function(...) {
  of_distributions <- ...length() > 0 && inherits(..1, "rmq_distribution")
  call_engine(if (of_distributions) "Product" else "product", dots = list(...), call = sys.call())
}

#' @rdname rmq_points
#' @export
rmq_factor <- function(points, factors) {
  forward("factor")
}

#' @rdname rmq_points
#' @export
rmq_repeat <- function(points, counts) {
  forward("repeat")
}

#' @rdname rmq_points
#' @export
rmq_antipodes <- function(points, where = NULL) {
  forward("antipodes")
}

#' The Fréchet mean
#'
#' The point of least mean squared geodesic distance from the rows.
#'
#' @param y [Points][rmq_points], a `circular` object, or a [formula][rmq_formulas] `y ~ 1`.
#' @param weights One weight for each row; equal by default.
#' @inheritParams rmq_quantiles
#' @return One point, in the coordinates of `y`.
#' @examplesIf rmq_ready()
#' rmq_frechet_mean(rmq_circle(c(350, 10, 30), "degrees"))
#' @export
rmq_frechet_mean <- function(y, weights = NULL, nan_policy = "raise", data = NULL, subset = NULL) {
  use_formula("y")
  forward("frechet_mean")
}

#' Exact optimal transport between two sets of points
#'
#' Moves one set of points onto another at the least total cost, half the squared geodesic
#' distance in radians. A real factor counts as it is given. Memory is linear in the number of
#' points.
#'
#' @param source,target [Points][rmq_points] of one space. Their numbers may differ. Or `source` is
#'   a [formula][rmq_formulas] `y ~ g` with two groups.
#' @param source_weights,target_weights The mass of each point; equal by default. Each side's mass
#'   is scaled to 1.
#' @inheritParams rmq_quantiles
#' @return A list with the `cost`; the `plan`, a data frame of the `mass` that goes from each
#'   `source` row to each `target` row; and the dual `potentials` `u` and `v`.
#' @examplesIf rmq_ready()
#' rmq_transport(rmq_circle(c(350, 100), "degrees"), rmq_circle(c(90, 10), "degrees"))$plan
#' @export
rmq_transport <- function(source, target, source_weights = NULL, target_weights = NULL,
                          nan_policy = "raise", data = NULL, subset = NULL) {
  if (!is.null(use_formula("source", "target"))) {
    check_two_groups(target, sys.call())
    session$rows <- NULL # the plan, and so errors too, count the rows of each side
    list2env(stats::setNames(split(source, target), c("source", "target")), environment())
  }
  forward("transport")
}

#' @export
print.rmq_transport <- function(x, ...) {
  sizes <- thousands(lengths(x$potentials))
  cat("Transport of", sizes[1], "points to", sizes[2], "at a cost of", format(x$cost, ...), "\n")
  invisible(x)
}

thousands <- function(count) {
  formatC(count, format = "d", big.mark = ",")
}
