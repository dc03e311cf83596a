#' Ranks, signs, the median and quantile regions of a sample
#'
#' Matches the observations one to one to an evenly spread grid of the same space, at the least
#' total squared distance (section 3.2 of Hallin and Liu). An observation's rank is the ring of its
#' grid point, and ranks are distribution-free. Regions are ordered from the centre outwards; for
#' the densest places first, see [rmq_density_regions()].
#'
#' @param y At least three [points][rmq_points], a `circular` object, or a
#'   [formula][rmq_formulas] `y ~ 1`.
#' @param regions `"caps"` nest around a point. `"strips"` nest around the equator of the first
#'   factor, and `"bands"` around the caps' contour of level 1/2. A vector gives each factor one of
#'   the roles `"pole"`, `"equator"` and `"free"`.
#' @param center What the regions nest around: the `"median"`, which strays hardly move; the Fréchet
#'   `"mean"`, as in the paper; the `"mode"`; or one point.
#' @param weights A sampling weight for each row. Rows of weight zero get `NA` in the results. For a
#'   table of frequencies, [rmq_repeat()] also tells how many observations there are.
#' @param n_rings,n_rays The shape of the grid. By default both suit the number of points.
#' @param rng A whole number, which gives the same result as that seed in Python. By default it is
#'   drawn from R's generator, so [set.seed()] works.
#' @param nan_policy With `"raise"`, missing values are an error that names their rows. With
#'   `"omit"` those rows are left out, and get `NA` in results that have one value for each row.
#' @inheritParams rmq_formulas
#' @return An `rmq_quantiles` object. `ranks`, `signs`, `tangent_signs`, `levels` and `images` have
#'   one row for each row of `data`; `median` holds points. It has the methods `summary()`,
#'   `as.data.frame()`, the [tidiers][rmq_tidiers],
#'   [predict()][rmq_level] and [plot()][rmq_plots], and survives [saveRDS()].
#' @seealso [rmq_level()] for new points, contours and calibration.
#' @examplesIf rmq_ready()
#' sites <- subset(rmq_palaeomagnetic_sites(), polarity == "normal")
#' q <- rmq_quantiles(rmq_decinc(sites$dec, sites$inc))
#' summary(q)
#' sites$site[predict(q) > 0.95]
#' @export
rmq_quantiles <- function(y, regions = "caps", center = "median", n_rings = NULL, n_rays = NULL,
                          rng = NULL, nan_policy = "raise", weights = NULL, data = NULL,
                          subset = NULL) {
  sides <- use_formula("y")
  structure(forward("quantiles"), sides = sides)
}

#' Regions that take the densest places first
#'
#' Finds the smallest regions that hold each probability, as on a Ramachandran plot. They have no
#' centre, and give no ranks or signs; for those, see [rmq_quantiles()].
#'
#' @inheritParams rmq_quantiles
#' @param weights A sampling weight for each row.
#' @return An `rmq_density_regions` object, whose `mode` is the densest row. It has the methods
#'   `summary()`, [predict()][rmq_level] and [plot()][rmq_plots], and survives [saveRDS()].
#' @examplesIf rmq_ready()
#' d <- rmq_density_regions(rmq_torus(rmq_proteins()[1:1000, c("phi", "psi")], "degrees"))
#' summary(d)
#' rmq_contains(d, rmq_torus(c(-63, -42), "degrees"), 0.9)
#' @export
rmq_density_regions <- function(y, weights = NULL, nan_policy = "raise", data = NULL,
                                subset = NULL) {
  sides <- use_formula("y")
  structure(forward("density_regions"), sides = sides)
}

#' @export
print.rmq_result <- function(x, ...) {
  cat(attr(x, "text"), fill = TRUE)
  invisible(x)
}

#' @export
summary.rmq_result <- function(object, ...) {
  call_engine("summary", receiver = object, call = sys.call())
}

#' @export
print.rmq_summary <- function(x, ...) {
  writeLines(x)
  invisible(x)
}

#' Save a fit in a file that R and Python both read
#'
#' The file is a versioned `.npz` that holds no code. Within R, [saveRDS()] works as well.
#'
#' @param fit A result of [rmq_quantiles()], [rmq_density_regions()] or
#'   [rmq_quantile_regression()].
#' @param path The file. If writing fails, an earlier file of that name stays whole.
#' @return `rmq_load()` returns the fit, and `rmq_save()` returns it invisibly.
#' @examplesIf rmq_ready()
#' path <- tempfile(fileext = ".npz")
#' rmq_save(rmq_quantiles(rmq_circle(c(5, 20, 30, 45, 80), "degrees")), path)
#' rmq_load(path)$median
#' @export
rmq_save <- function(fit, path) {
  path <- path.expand(path)
  forward("save", of = c("rmq_quantiles", "rmq_density_regions", "rmq_quantile_regression"))
  invisible(fit)
}

#' @rdname rmq_save
#' @export
rmq_load <- function(path) {
  path <- path.expand(path)
  forward("load")
}
