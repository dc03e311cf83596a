#' @rdname rmq_plots
#' @exportS3Method ggplot2::autoplot
autoplot.rmq_result <- function(object, levels = NULL, ..., # nolint: object_name_linter.
                                mapping = NULL, data = NULL) {
  options <- list(levels = levels, ..., data = if (!is.data.frame(data)) data)
  as_ggplot(get_figure(object, options, sys.call()), mapping, data)
}

#' @rdname rmq_plots
#' @exportS3Method ggplot2::autoplot
autoplot.rmq_points <- function(object, mapping = NULL, data = NULL, # nolint: object_name_linter.
                                ...) {
  call <- sys.call()
  options <- list(..., data = if (!is.data.frame(data)) data)
  if (is.null(options$groups) && any(c("confidence", "levels") %in% names(options))) {
    colour <- rlang::eval_tidy(mapping$colour, if (is.data.frame(data)) data)
    options$groups <- if (!is.numeric(colour)) colour
  }
  figure <- get_figure(object, options, call)
  flat <- length(figure$panels) == 1 && !identical(options$view, "matrix") && figure$dim <= 2
  as_ggplot(figure, mapping, data, if (flat && !isTRUE(options$line)) facet_marks(figure, call))
}

#' @rdname rmq_plots
#' @exportS3Method ggplot2::autolayer
autolayer.rmq_result <- function(object, ...) { # nolint: object_name_linter.
  structure(list(what = object, options = list(...), call = sys.call()), class = "rmq_layer")
}

#' @rdname rmq_plots
#' @exportS3Method ggplot2::autolayer
autolayer.rmq_points <- autolayer.rmq_result # nolint: object_name_linter.

#' @exportS3Method ggplot2::ggplot_add
ggplot_add.rmq_layer <- function(object, plot, ...) { # nolint: object_name_linter.
  under <- attr(plot$data, "under")
  if (is.null(under)) {
    refuse(object$call, "There is nothing to add to: first autoplot() points or regions.")
  }
  figure <- get_figure(object$what, object$options, object$call, under)
  plot + mark_layers(figure, data.frame(row.names = 1))
}

utils::globalVariables(c(".data", "colour"))

as_ggplot <- function(figure, mapping, data, marks_of = NULL) {
  panels <- figure$panels
  alike <- length(unique(lapply(panels, `[`, c("x", "y")))) == 1
  places <- facet_places(figure, alike)
  table <- if (is.data.frame(data)) as.data.frame(data)
  if (!is.null(table) && nrow(table) != figure$n) {
    refuse(NULL, "data has ", nrow(table), " rows, and there are ", figure$n, " points.")
  }
  looks <- series_looks(figure, mapping, !is.null(marks_of))
  layers <- if (is.null(marks_of)) {
    mark_layers(figure, places, table, looks)
  } else {
    rows <- data.frame(.row = seq_len(figure$n))
    rows$.group <- groups <- figure$arguments$options$groups
    rows[names(table)] <- table
    kept <- !rows$.row %in% figure$missing & if (is.null(groups)) TRUE else groups %in% looks$names
    points_layer(rows[kept, , drop = FALSE], looks$rows, marks_of, groups)
  }
  corners <- do.call(rbind, Map(function(panel, k) {
    data.frame(.x = panel$x$limits, .y = panel$y$limits, places[k, ], row.names = NULL)
  }, panels, seq_along(panels)))
  series <- data.frame(.group = factor(looks$names, looks$names))
  places_only <- everywhere <- ggplot2::aes(.data$.x, .data$.y)
  everywhere[names(looks$rows)] <- looks$rows
  framed <- any(vapply(panels, `[[`, NA, "framed"))
  ggplot2::ggplot(drawn_rows(figure, places, table, looks$names), everywhere) +
    ggplot2::geom_blank(places_only, corners, inherit.aes = FALSE) +
    # A scale lists its values in the order in which it meets them.
    ggplot2::geom_blank(looks$series, series, inherit.aes = FALSE, show.legend = FALSE) +
    layers +
    looks$scales +
    legend_layers(looks$key, if (!length(looks$series)) figure$key_title, places[1, ]) +
    (if (framed) ggplot2::theme_test() else ggplot2::theme_void()) +
    (if (alike) common_axes(panels[[1]]) else ggplot2::labs(x = NULL, y = NULL)) +
    (if (length(panels) > 1) facets(figure, alike)) +
    ggplot2::theme(
      aspect.ratio = panels[[1]]$aspect, plot.margin = ggplot2::margin(8, 8, 8, 8),
      panel.spacing = ggplot2::unit(1.3, "lines")
    )
}

# The plot's own data: the rows that are drawn, with their places on the page.
drawn_rows <- function(figure, places, table, series) {
  tables <- Map(function(panel, k) {
    dots <- Filter(function(mark) !is.null(mark$rows), panel$marks)
    lapply(dots, mark_table, places[k, ], table, series)
  }, figure$panels, seq_along(figure$panels))
  none <- data.frame(.x = numeric(), .y = numeric())
  drawn <- do.call(vctrs::vec_rbind, c(list(none), unlist(tables, recursive = FALSE)))
  structure(drawn, under = if (length(figure$panels) == 1) figure$arguments)
}

# Return a function that gives the marks of some of the points, in the view of them all.
facet_marks <- function(figure, call) {
  function(rows) {
    if (length(rows) == figure$n - length(figure$missing)) {
      return(lapply(figure$panels[[1]]$marks, function(mark) {
        mark$rows <- if (!is.null(mark$rows)) match(mark$rows, rows)
        mark
      }))
    }
    arguments <- c(figure$arguments, list(rows = rows))
    by_row <- lengths(arguments$options) == figure$n &
      names(arguments$options) %in% c("groups", "clusters", "color")
    arguments$options[by_row] <- lapply(arguments$options[by_row], `[`, rows)
    call_engine("figure", arguments, call = call)$panels[[1]]$marks
  }
}

# Colours and symbols stand for the user's variables, and otherwise for a series: a group or level,
# in the column .group. The entries of the legend that belong to no scale are the `key`.
series_looks <- function(figure, mapping, of_points) {
  marks <- c(figure$key, all_marks(figure))
  names <- vapply(marks, `[[`, "", "series")
  first <- nzchar(names) & !duplicated(names)
  field <- function(name) stats::setNames(vapply(marks[first], `[[`, "", name), names[first])
  styles <- field("style")
  series <- ggplot2::aes(colour = .data$.group, shape = .data$.group)
  series <- series[c(any(first), length(unique(styles)) > 1 && all(styles %in% names(symbols)))]
  series <- series[is.null(mapping$colour) & !names(series) %in% names(mapping)]
  has_rows <- vapply(marks, function(mark) !is.null(mark$rows), NA)
  rows <- series[of_points || any(has_rows & nzchar(names))]
  rows[names(mapping)] <- mapping
  labels <- as_plotmath(ifelse(nzchar(field("label")), field("label"), names[first]))
  manual <- function(aesthetic, values) {
    if (aesthetic %in% names(series)) {
      guide <- if (length(figure$key)) "legend" else "none"
      ggplot2::scale_discrete_manual(
        aesthetic, values = values, breaks = names[first], labels = labels, guide = guide
      )
    }
  }
  title <- if (nzchar(figure$key_title)) figure$key_title
  scales <- list(
    manual("colour", field("color")),
    manual("shape", stats::setNames(symbols[styles], names(styles))),
    # These symbols can be hollow, as those of a net's upper hemisphere must.
    if (!is.null(mapping$shape)) ggplot2::scale_shape_manual(values = rep(21:25, 20)),
    do.call(ggplot2::labs, sapply(names(series), function(name) title, simplify = FALSE))
  )
  in_a_scale <- first[seq_along(figure$key)] & (length(series) > 0 || of_points)
  key <- figure$key[!in_a_scale]
  list(rows = rows, series = series, scales = scales, key = key, names = names[first])
}

# Each panel's values of the faceting variables, which double as its titles.
facet_places <- function(figure, alike) {
  titles <- function(f) vapply(figure$panels, f, "")
  in_order <- function(labels) factor(labels, unique(labels))
  heading <- function(panel) {
    axes <- if (panel$framed && !alike) paste(panel$y$title, "against", panel$x$title)
    paste(c(panel$title[nzchar(panel$title)], axes), collapse = ": ")
  }
  data.frame(
    .panel = in_order(make.unique(titles(heading), " ")),
    .up = in_order(titles(function(panel) panel$y$title)),
    .across = in_order(titles(function(panel) panel$x$title))
  )
}

common_axes <- function(panel) {
  scale <- function(maker, axis) {
    if (!axis$real) maker(breaks = axis$ticks, labels = as_plotmath(axis$labels))
  }
  list(
    scale(ggplot2::scale_x_continuous, panel$x),
    scale(ggplot2::scale_y_continuous, panel$y),
    ggplot2::labs(x = panel$x$title, y = panel$y$title),
    ggplot2::coord_cartesian(
      panel$x$limits, panel$y$limits, expand = FALSE, clip = if (panel$framed) "on" else "off"
    ),
    ggplot2::theme(axis.title.x = ggplot2::element_text())
  )
}

facets <- function(figure, alike) {
  layout <- if (figure$matrix) {
    list(
      ggplot2::facet_grid(.up ~ .across, scales = "free", switch = "both"),
      ggplot2::theme(panel.border = ggplot2::element_blank(), axis.line = ggplot2::element_line())
    )
  } else {
    ggplot2::facet_wrap(~.panel, ncol = figure$columns, scales = if (alike) "fixed" else "free")
  }
  list(
    layout,
    if (!alike) ggplot2::coord_cartesian(expand = FALSE),
    ggplot2::theme(strip.background = ggplot2::element_blank(), strip.placement = "outside")
  )
}

# Entries that belong to no scale are carried by two layers of nothing.
legend_layers <- function(key, title, place) {
  if (length(key) == 0) {
    return(NULL)
  }
  keys <- legend_keys(key)
  keys[c("size", "linewidth")] <- keys[c("size", "linewidth")] / ggplot_unit
  entries <- factor(seq_len(nrow(keys)))
  nowhere <- data.frame(.x = NA_real_, .y = NA_real_, entry = entries, place, row.names = NULL)
  mapping <- ggplot2::aes(.data$.x, .data$.y, linewidth = .data$entry, stroke = .data$entry)
  twice <- nowhere[c(entries, entries), ]
  scale <- function(aesthetic, guide) {
    ggplot2::scale_discrete_manual(
      aesthetic, name = if (isTRUE(nzchar(title))) title, values = rep(0.35, nrow(keys)),
      labels = as_plotmath(keys$label), guide = guide
    )
  }
  list(
    ggplot2::geom_path(mapping[-4], twice, na.rm = TRUE, inherit.aes = FALSE),
    ggplot2::geom_point(mapping[-3], nowhere, na.rm = TRUE, inherit.aes = FALSE),
    scale("linewidth", ggplot2::guide_legend(override.aes = as.list(keys[-1]))),
    scale("stroke", "legend")
  )
}
