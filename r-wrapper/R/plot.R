#' Plots
#'
#' `plot()` draws with base graphics, and `ggplot2::autoplot()` returns a ggplot. Both show the
#' engine's own contours, in the same views as in Python.
#'
#' A plot leaves `par()` as it was, so it can take one cell of a layout. A plot of several panels
#' divides that cell. On a torus the coordinates of the plot are the angles themselves.
#'
#' @section ggplot2:
#' The plot's data are the drawn rows: their places `.x` and `.y`, their numbers `.row`, their
#' `.group`, and the columns of `data`. Scales of colour and shape apply to groups and levels, or
#' to what `mapping` or a later `+ aes()` names. In facets of points, each has its own stacks,
#' centres and regions. A result, or a plot of several panels, cannot be faceted by `data`.
#' `autolayer()` adds other points or regions in the same view. Points take a `mapping` and `data`
#' of their own there, whose columns also choose their facets.
#'
#' @param x,object [Points][rmq_points], regions, a centre, a regression or the result of a test.
#' @param levels The probabilities of the regions; by default 0.25, 0.5, 0.75 and 0.9, for a
#'   centre 0.95, and for points or a comparison none.
#' @param groups A label for each row, as in `plot(y ~ groups, table)`.
#' @param mapping For the rows: `ggplot2::aes()` with `colour`, `shape`, `size` or `alpha`. With
#'   `confidence` or `levels`, a discrete colour stands for `groups`.
#' @param data A data frame with a row for each point, for mappings and facets. Or, also in
#'   `plot()`: `TRUE`, `FALSE`, or `"level"` to colour the rows of regions.
#' @param main A title.
#' @param add Whether to draw over the latest plot of this package, in its view. The legend
#'   stays as it is.
#' @param ... Further options:
#'   \describe{
#'     \item{`confidence`}{For points: the level of the confidence region of each group's centre:
#'       by default 0.95, or `FALSE` for no centres.
#'       `clusters` and `serial` are as in `rmq_center()`. `kind = "panels"` parts the groups.}
#'     \item{`view`}{`"polar"`, `"compass"` or `"clock"` on the circle; `"globe"`, `"disc"`,
#'       `"mollweide"` or `"net"` on the sphere; `"square"` on the 2-torus; `"matrix"` in two
#'       dimensions or more. The default suits the coordinates and hides no point. A large
#'       matrix draws a sample of the rows, with the strays and the rare colours.}
#'     \item{`center`, `radius`}{`"median"` or one point, for the middle of the picture, and how
#'       many degrees of the sphere to show around it.}
#'     \item{`fill`, `median`, `legend`}{Whether to shade the regions, mark the median and draw a
#'       legend.}
#'     \item{`signs`}{The number of sign curves.}
#'     \item{`panel`}{For regions, `"data"`, `"grid"` or `"both"`. For a comparison of samples,
#'       `"data"`, `"images"`, `"null"`, or `"both"` of the last two.}
#'     \item{`at`, `kind`}{For a regression: values of the covariates, and whether to show their
#'       regions as `"panels"` or as an `"overlay"`. Without `at`, they are drawn along the
#'       covariate, as `"bands"` for a response on the circle and otherwise as a `"tube"`.}
#'     \item{`colors`, `linestyle`}{R colours for the levels or groups (in order or by name), and
#'       `"solid"` or `"dashed"`.}
#'     \item{`columns`}{The names of the coordinates that a matrix shows.}
#'     \item{`color`, `size`, `label`}{For points: one R colour or one for each row, a diameter in
#'       printer's points, and an entry for the legend.
#'       `col` or `colour` stands for `color` or `colors`.}
#'     \item{`pch`, `cex`, `xlab`, `ylab`}{In base graphics: one symbol and one magnification for
#'       the rows, and the titles of the axes.}
#'   }
#' @return `plot()`, `points()` and `lines()` return `x` invisibly.
#' @examplesIf rmq_ready()
#' sites <- rmq_palaeomagnetic_sites()
#' y <- rmq_decinc(sites$dec, sites$inc)
#' plot(y, groups = sites$polarity)
#' q <- rmq_quantiles(y[sites$polarity == "reversed"])
#' plot(q, levels = c(0.5, 0.9), fill = TRUE)
#' points(rmq_decinc(180, 84), color = "red", size = 8)
#' if (requireNamespace("ggplot2")) {
#'   library(ggplot2)
#'   autoplot(y, aes(colour = age), sites) + facet_wrap(~polarity)
#' }
#' @name rmq_plots
NULL

#' @rdname rmq_plots
#' @export
plot.rmq_result <- function(x, levels = NULL, ..., main = NULL, add = FALSE) {
  draw_base(x, list(levels = levels, ...), main, add, sys.call())
}

#' @rdname rmq_plots
#' @export
#' @rawNamespace export(plot.rmq_points)
plot.rmq_points <- function(x, groups = NULL, ..., main = NULL, add = FALSE) {
  options <- list(...)
  # plot(y ~ g) looks for this function by name, and calls it with g and y. Where the user gave no
  # titles, it makes them of the formula's terms, which are not what our axes show.
  if (identical(topenv(parent.frame()), asNamespace("graphics"))) {
    made_up <- c(is.null(parent.frame()$xlab), eval.parent(quote(missing(ylab))))
    options[c("xlab", "ylab")[made_up]] <- NULL
  }
  if (inherits(groups, "rmq_points") && !inherits(x, "rmq_points")) {
    return(draw_base(groups, c(list(groups = x), options), main, add, quote(plot())))
  }
  draw_base(x, c(list(groups = groups), options), main, add, sys.call())
}

#' @rdname rmq_plots
#' @importFrom graphics points
#' @export
points.rmq_points <- function(x, ...) {
  draw_base(x, list(...), NULL, add = TRUE, sys.call())
}

#' @rdname rmq_plots
#' @importFrom graphics lines
#' @export
lines.rmq_points <- function(x, ...) {
  draw_base(x, list(line = TRUE, ...), NULL, add = TRUE, sys.call())
}

# Ask the engine for a picture as coordinates and colours. With `under`, the arguments of an earlier
# picture, the answer holds only the marks to add to that one.
get_figure <- function(what, options, call, under = NULL) {
  options <- Filter(Negate(is.null), options)
  if (length(options) && (is.null(names(options)) || !all(nzchar(names(options))))) {
    refuse(call, "The options of a plot must be named.")
  }
  colour <- if (inherits(what, "rmq_points")) "color" else "colors"
  names(options)[names(options) %in% c("col", "colour")] <- colour
  for (name in intersect(names(options), c("color", "colors"))) {
    labels <- names(options[[name]])
    options[[name]] <- as_hex(options[[name]], call)
    if (length(labels) > 1 && (!is.null(options$groups) || inherits(what, "rmq_test"))) {
      options[[name]] <- as.list(stats::setNames(options[[name]], labels))[!duplicated(labels)]
    }
  }
  for (name in intersect(names(options), c("groups", "clusters"))) {
    options[[name]] <- as.factor(options[[name]])
  }
  arguments <- list(what = what, options = options[names(options) != "at"])
  arguments$at <- if (!is.null(options[["at"]])) covariates_for(what, options[["at"]])
  earlier <- if (!is.null(under)) list(under = under$what, under_options = under$options)
  figure <- call_engine("figure", c(arguments, earlier), call = call)
  c(figure, list(arguments = arguments, earlier = earlier))
}

# As in base graphics, numbers and factors pick from palette().
as_hex <- function(colors, call) {
  channels <- tryCatch(
    grDevices::col2rgb(if (is.factor(colors)) as.integer(colors) else colors, alpha = TRUE),
    error = function(error) {
      refuse(call, conditionMessage(error), ". To colour rows by a label, pass it as groups.")
    }
  )
  grDevices::rgb(t(channels), alpha = channels[4, ], maxColorValue = 255)
}

is_framed <- function(figure) {
  any(vapply(figure$panels, `[[`, NA, "framed"))
}

color_of <- function(mark) {
  if (mark$kind == "lines" && nzchar(mark$rim)) {
    return(mark$rim)
  }
  if (!is.null(mark$colors)) {
    return(mark$colors)
  }
  channels <- grDevices::col2rgb(mark$color, alpha = TRUE) / 255
  usual <- ifelse(channels[4, ] < 1 & mark$kind != "area", 1, mark$alpha)
  grDevices::rgb(t(channels), alpha = channels[4, ] * usual)
}

symbols <- c(circle = 21, square = 22, diamond = 23, triangle = 24, wedge = 25, star = 23)

# A mark's symbol, and the colours of its outline and inside.
symbol_of <- function(mark) {
  color <- color_of(mark)
  shape <- if (is.null(mark$shape)) c(symbols, arrow = utf8ToInt(">"))[[mark$style]] else mark$shape
  # Symbols without an outline are twice as quick to draw.
  if (!mark$hollow && length(mark$x) > 1000) {
    shape <- ifelse(shape %in% 21:24, c(16, 15, 18, 17)[match(shape, 21:24)], shape)
  }
  list(
    shape = shape,
    colour = if (nzchar(mark$rim) && !(mark$hollow && mark$rim == "#ffffff")) mark$rim else color,
    fill = if (mark$hollow) "white" else color
  )
}

# A hollow centre has a heavy edge, to stand out among hollow rows.
edge_width <- function(mark) {
  if (mark$hollow && nzchar(mark$rim)) 0.7 else 0.35
}

# R's PDF device has no pi and no less-or-equal sign in its text font, but plotmath has both.
as_plotmath <- function(texts) {
  signs <- list(quote(pi), quote("" <= ""))
  one <- function(text) {
    pieces <- regmatches(text, gregexpr("[\u03c0\u2264]|[^\u03c0\u2264]+", text))[[1]]
    which <- match(pieces, c("\u03c0", "\u2264"))
    if (all(is.na(which))) {
      return(text)
    }
    as.call(c(quote(paste), ifelse(is.na(which), as.list(pieces), signs[which])))
  }
  texts <- gsub("\u2212", "-", unname(unlist(texts)))
  if (any(grepl("[\u03c0\u2264]", texts))) as.expression(lapply(texts, one)) else texts
}
