#' Results as data frames
#'
#' | Result | `tidy()` | `augment()` adds |
#' |---|---|---|
#' | A test | one row, with the effect and its interval | `.group` and `.image`, for comparisons |
#' | A centre | one row, with the radius | `.fitted`, the estimate |
#' | Regions | each row's coordinates and level, and any rank, sign and image | `.level`, `.rank` |
#' | A regression | each row's coordinates, covariates and level | `.fitted`, the median; `.level` |
#' | A transport | the plan | |
#'
#' `glance()` gives one row for the whole result.
#'
#' @param x A result.
#' @param data The table that the result came from, with or without the rows that `subset` left out.
#'   Its order must be the same, which is checked after a formula. By default, the points alone.
#' @param newdata After a formula, a table of other rows.
#' @param conf.level The confidence level.
#' @param ... Not used.
#' @return A data frame.
#' @examplesIf rmq_ready()
#' sites <- rmq_palaeomagnetic_sites()
#' q <- rmq_quantiles(rmq_decinc(dec, inc) ~ 1, data = sites, subset = polarity == "normal")
#' glance(q)
#' head(augment(q, sites))
#' @name rmq_tidiers
NULL

#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment

#' @export
as.data.frame.rmq_result <- function(x, ...) {
  call_engine("to_frame", receiver = x, call = sys.call())
}

#' @export
as.data.frame.rmq_regions <- function(x, ...) {
  if (inherits(x, c("rmq_quantiles", "rmq_center"))) {
    return(NextMethod())
  }
  cbind(as.data.frame(x$data), level = predict(x))
}

#' @export
as.data.frame.rmq_test <- function(x, ...) {
  tidy.rmq_test(x)
}

# Every test has the same columns, so that their rows can be stacked.
#' @rdname rmq_tidiers
#' @export
tidy.rmq_test <- function(x, conf.level = 0.95, ...) { # nolint: object_name_linter.
  has_effect <- !is.null(x[["estimate"]])
  ends <- if (has_effect) confint(x, level = conf.level) else rep(NA_real_, 2)
  data.frame(
    statistic = unname(x$statistic),
    x[c("p.value", "method", "calibration", "n_resamples", "exact", "n", "n_dropped")],
    n_units = c(x[["n_units"]], x[["n"]])[1],
    effect = if (has_effect) x$effect else NA_character_,
    estimate = if (has_effect) unname(x$estimate) else NA_real_,
    conf.low = ends[1],
    conf.high = ends[2]
  )
}

#' @rdname rmq_tidiers
#' @export
tidy.rmq_result <- function(x, ...) {
  as.data.frame(x)
}

#' @rdname rmq_tidiers
#' @export
tidy.rmq_center <- function(x, conf.level = 0.95, ...) { # nolint: object_name_linter.
  cbind(as.data.frame(x$estimate), radius = rmq_radius(x, conf.level), x[c("n", "n_units")])
}

#' @export
tidy.rmq_transport <- function(x, ...) {
  x$plan
}

#' @export
glance.rmq_transport <- function(x, ...) {
  data.frame(cost = x$cost, n_source = length(x$potentials$u), n_target = length(x$potentials$v))
}

#' @export
glance.rmq_test <- function(x, ...) {
  as.data.frame(x)
}

#' @rdname rmq_tidiers
#' @export
glance.rmq_result <- function(x, ...) {
  points <- points_of(x)
  fields <- c("kind", "n_units", "n_rings", "n_rays", "trend", "k", "n_held_out")
  own <- Filter(Negate(is.null), unclass(x)[intersect(fields, names(x))])
  used <- if (is.null(x[["n"]])) sum(used_rows(x)) else x[["n"]]
  counts <- list(n = used, n_dropped = length(points) - used)
  data.frame(c(space = layout_of(points)$space, counts, own))
}

used_rows <- function(fit) {
  covariates <- if (is_table(fit[["x"]])) fit$x else list(fit[["x"]])
  columns <- Filter(Negate(is.null), c(list(points_of(fit)), covariates))
  used <- Reduce(`&`, lapply(columns, vctrs::vec_detect_complete))
  if (is.null(fit[["weights"]])) used else used & fit$weights > 0 & !is.na(fit$weights)
}

points_of <- function(fit) {
  if (inherits(fit, "rmq_quantile_regression")) fit$y else fit$data
}

#' @rdname rmq_tidiers
#' @export
augment.rmq_regions <- function(x, data = NULL, newdata = NULL, ...) {
  if (!is.null(newdata)) {
    return(with_columns(newdata, .level = predict(x, newdata)))
  }
  with_columns(own_rows(x, data, x$data), .rank = x[["ranks"]], .level = predict(x))
}

#' @export
augment.rmq_center <- function(x, data = NULL, ...) {
  with_columns(own_rows(x, data, x$data), .fitted = rep(x$estimate, length(x$data)))
}

#' @export
augment.rmq_quantile_regression <- function(x, data = NULL, newdata = NULL, ...) {
  sides <- attr(x, "sides")
  if (is.null(newdata)) {
    table <- own_rows(x, data, x$y)
    pairs <- x[c("y", "x")]
  } else {
    table <- newdata
    needed <- intersect(all.vars(sides$left), sides$columns)
    has_response <- !is.null(sides) && all(needed %in% names(table))
    pairs <- list(y = if (has_response) evaluate_left(sides, table), x = covariates_for(x, table))
  }
  attr(x, "sides") <- NULL
  medians <- if (all(x$roles == "pole")) rmq_median(x, pairs$x, nan_policy = "omit", far = "omit")
  levels <- if (!is.null(pairs$y)) predict(x, pairs$y, pairs$x, far = "omit")
  with_columns(table, .fitted = medians, .level = levels)
}

#' @export
augment.rmq_test <- function(x, data = NULL, ...) {
  if (!inherits(x, "rmq_comparison")) {
    refuse(sys.call(), "Of the tests, only those that compare samples have a value for each row.")
  }
  field <- function(name) call_engine(name, receiver = x)
  with_columns(own_rows(x, data, field("data")), .group = field("groups"), .image = field("images"))
}

# The rows of `data` that a result is of; by default, its points.
own_rows <- function(result, data, points) {
  sides <- attr(result, "sides")
  rows <- sides$rows
  if (is.null(data)) {
    return(data.frame(y = points))
  }
  if (length(rows) && identical(nrow(data), attr(rows, "among"))) {
    data <- data[c(rows), , drop = FALSE]
  }
  if (nrow(data) != length(points)) {
    refuse(NULL, "data has ", nrow(data), " rows, and the result is of ", length(points), ".")
  }
  for (name in intersect(names(sides$seen), names(data))) {
    then <- sides$seen[[name]]
    now <- data[[name]]
    if (!identical(then, now) && !identical(as.character(then), as.character(now))) {
      refuse(
        NULL, "The column ", name, " of data is not the one that the result came from. Was the ",
        "table sorted or changed since? Give it as it was."
      )
    }
  }
  data
}

with_columns <- function(table, ...) {
  columns <- Filter(Negate(is.null), list(...))
  if (!is.data.frame(table)) {
    table <- data.frame(y = table)
  }
  for (name in names(columns)) {
    table[[name]] <- columns[[name]]
  }
  table
}
