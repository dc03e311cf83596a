#' Make points on a circle, torus, sphere or product
#'
#' Every analysis starts from points. They know their space and the coordinates that they came in,
#' and answers come back in those coordinates.
#'
#' Objects of class `circular`, and data frames of them, are points already: every function takes
#' them directly, with their units, zero and rotation. `NA` of any type is a missing value, which
#' each analysis treats by its `nan_policy`. Angles within two turns of zero are wrapped. Larger
#' ones are refused, since they are usually a code for a missing value or in other units.
#'
#' @param angles A numeric vector, or a `circular` object.
#' @param angle_columns A matrix or data frame with one column for each angle. A vector is one
#'   point.
#' @param unit_vectors A matrix or data frame with one unit vector in each row, in any dimension.
#'   A vector is one point.
#' @param lat,lon Degrees north and degrees east.
#' @param dec,inc Declination, in degrees clockwise from north, and inclination, in degrees below
#'   the horizontal.
#' @param units `"degrees"`, `"radians"`, `"hours"`, or the length of one turn, such as 365.25.
#'   Plain numbers need it; a `circular` object has its own.
#' @param resolution The step to which the coordinates are rounded, or 0 for none; one number, or
#'   one for each column. By default it is read off the data.
#' @param ... Sets of points with the same number of rows, to be joined side by side; or
#'   [distributions][rmq_distributions], to be joined as independent factors.
#' @param points Points; for `rmq_factor()`, on a product.
#' @param counts How often each row occurs, as in a table of frequencies.
#' @param factors The positions of the factors to keep.
#' @return An `rmq_points` object, with the fields `coordinates`, `vectors` (the factors' unit
#'   vectors side by side), `names`, `manifold` (the dimension of each factor) and `resolution`.
#'   `length()` counts its rows, `[` selects them, `is.na()` finds the incomplete ones, and
#'   `as.data.frame()` gives the coordinates.
#' @examplesIf rmq_ready()
#' wind <- rmq_circle(c(350, 10, 20, NA), units = "degrees")
#' wind[1:2]
#' rmq_torus(rmq_proteins()[c("phi", "psi")], units = "degrees")
#' place_and_time <- rmq_product(rmq_latlon(c(10, 20), c(0, 5)), rmq_circle(c(6, 18), "hours"))
#' rmq_factor(place_and_time, 1)
#' rmq_repeat(rmq_circle(c(0, 90, 180), "degrees"), c(5, 2, 1))
#' @name rmq_points
NULL

#' @rdname rmq_points
#' @export
rmq_circle <- function(angles, units = NULL, resolution = NULL) {
  name <- if (is.null(dim(angles))) variable_name(substitute(angles))
  arguments <- list(angles = angles, units = units, resolution = resolution, name = name)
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
rmq_torus <- function(angle_columns, units = NULL, resolution = NULL) {
  forward("torus")
}

#' @rdname rmq_points
#' @export
rmq_sphere <- function(unit_vectors, resolution = NULL) {
  forward("sphere")
}

#' @rdname rmq_points
#' @export
rmq_latlon <- function(lat, lon, resolution = NULL) {
  forward("latlon")
}

#' @rdname rmq_points
#' @export
rmq_decinc <- function(dec, inc, resolution = NULL) {
  forward("decinc")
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

#' @export
length.rmq_points <- function(x) {
  nrow(x$vectors)
}

#' @export
is.na.rmq_points <- function(x) {
  is.na(rowSums(x$vectors))
}

#' @export
`[.rmq_points` <- function(x, i, j, ...) {
  if (!missing(j)) {
    stop("Points take rows only. For columns, index $coordinates.", call. = FALSE)
  }
  rows <- seq_len(nrow(x$vectors))[i]
  fields <- unclass(x)
  fields$vectors <- x$vectors[rows, , drop = FALSE]
  fields$coordinates <- if (is.matrix(x$coordinates)) {
    x$coordinates[rows, , drop = FALSE]
  } else {
    `attributes<-`(unclass(x$coordinates)[rows], attributes(x$coordinates))
  }
  structure(fields, class = class(x))
}

#' @export
c.rmq_points <- function(...) {
  stop(
    "c() does not join points. Stack their coordinates first, or use list() for covariates.",
    call. = FALSE
  )
}

#' @export
as.matrix.rmq_points <- function(x, ...) {
  matrix(as.double(x$coordinates), ncol = length(x$names), dimnames = list(NULL, x$names))
}

#' @export
as.data.frame.rmq_points <- function(x, ...) {
  as.data.frame(as.matrix(x), ...)
}

#' @export
print.rmq_points <- function(x, ...) {
  shown <- 6
  n <- length(x)
  writeLines(paste(thousands(n), ngettext(n, "point", "points"), "on", attr(x, "space")))
  print(as.data.frame(x[seq_len(min(n, shown))]), ...)
  if (n > shown) {
    cat("... and", thousands(n - shown), "more\n")
  }
  invisible(x)
}

#' The Fréchet mean
#'
#' The point of least mean squared geodesic distance from the rows.
#'
#' @param y [Points][rmq_points], or a `circular` object.
#' @param weights One weight for each row; equal by default.
#' @inheritParams rmq_quantiles
#' @return One point, in the coordinates of `y`.
#' @examplesIf rmq_ready()
#' rmq_frechet_mean(rmq_circle(c(350, 10, 30), "degrees"))
#' @export
rmq_frechet_mean <- function(y, weights = NULL, nan_policy = "raise") {
  forward("frechet_mean")
}

#' Exact optimal transport between two sets of points
#'
#' Moves one set of points onto another at the least total cost, half the squared geodesic
#' distance in radians. Memory is linear in the number of points.
#'
#' @param source,target [Points][rmq_points] of one space. Their numbers may differ.
#' @param source_weights,target_weights The mass of each point; equal by default. Each side's mass
#'   is scaled to 1.
#' @inheritParams rmq_quantiles
#' @return A list with the `cost`; the `plan`, a data frame of the `mass` that goes from each
#'   `source` row to each `target` row; and the dual `potentials` `u` and `v`.
#' @examplesIf rmq_ready()
#' rmq_transport(rmq_circle(c(350, 100), "degrees"), rmq_circle(c(90, 10), "degrees"))$plan
#' @export
rmq_transport <- function(source, target, source_weights = NULL, target_weights = NULL,
                          nan_policy = "raise") {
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
