#' @rdname rmq_plots
#' @exportS3Method ggplot2::autoplot
autoplot.rmq_result <- function(object, levels = NULL, ..., # nolint: object_name_linter.
                                mapping = NULL, data = NULL) {
  options <- list(levels = levels, ..., data = if (!is.data.frame(data)) data)
  figure <- get_figure(object, options, sys.call())
  remappable(function(mapping) as_ggplot(figure, mapping, data), mapping)
}

#' @rdname rmq_plots
#' @exportS3Method ggplot2::autoplot
autoplot.rmq_points <- function(object, mapping = NULL, data = NULL, # nolint: object_name_linter.
                                ...) {
  call <- sys.call()
  options <- list(..., data = if (!is.data.frame(data)) data)
  remappable(function(mapping) points_ggplot(object, mapping, data, options, call), mapping)
}

points_ggplot <- function(object, mapping, data, options, call) {
  table <- if (is.data.frame(data)) data
  if (is.null(options$groups) && any(c("confidence", "levels") %in% names(options))) {
    colour <- rlang::eval_tidy(mapping$colour, table)
    options$groups <- if (!is.numeric(colour)) vctrs::vec_recycle(colour, length(object))
  }
  flat <- sum(layout_of(object)$manifold) <= 2 && !identical(options$view, "matrix")
  if (!flat && !is.null(mapping$colour) && !any(by_group %in% names(options))) {
    options[c("col", "colors")] <- NULL
    options$color <- stand_in_colours(rlang::eval_tidy(mapping$colour, table), length(object))
  }
  figure <- get_figure(object, options, call)
  by_row <- flat && length(figure$panels) == 1 && !isTRUE(options$line)
  as_ggplot(figure, mapping, data, if (by_row) facet_marks(figure, call))
}

by_group <- c("groups", "confidence", "levels")

# A large matrix draws a sample of the rows, and keeps the rare colours that it is told of.
stand_in_colours <- function(values, n) {
  if (is.numeric(values) && length(unique(values)) > 20) {
    values <- cut(replace(values, !is.finite(values), NA), 20)
  }
  classes <- vctrs::vec_group_id(values)
  rep_len(sprintf("#%06x", seq_len(attr(classes, "n")))[classes], n)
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
  options <- object$options
  mapping <- options[["mapping"]]
  table <- if (is.data.frame(options[["data"]])) options[["data"]]
  options[c("mapping", if (!is.null(table)) "data")] <- NULL
  figure <- get_figure(object$what, options, object$call, under)
  if (is.null(mapping) && is.null(table)) {
    return(plot + mark_layers(figure, data.frame(row.names = 1)))
  }
  if (!inherits(object$what, "rmq_points") || isTRUE(options$line)) {
    refuse(object$call, "In autolayer(), a mapping and a table are for points only.")
  }
  rows <- point_rows(figure, checked_table(table, figure, mapping))
  plot + points_layer(rows, facet_marks(figure, object$call), c(list(), mapping))
}

# Which layers and scales a plot needs depends on its mapping, which `+ aes()` can change later.
remappable <- function(make, mapping) {
  plot <- make(mapping)
  for (scale in plot$scales$scales) {
    scale$made_here <- TRUE
  }
  attr(plot$data, "made") <- list(
    make = make, given = mapping, mapping = plot$mapping, labels = plot$labels,
    n_layers = length(plot$layers)
  )
  class(plot) <- c("rmq_ggplot", class(plot))
  plot
}

#' @exportS3Method ggplot2::ggplot_build
ggplot_build.rmq_ggplot <- function(plot, ...) { # nolint: object_name_linter.
  made <- attr(plot$data, "made")
  changed <- function(now, then) Filter(function(a) !identical(now[[a]], then[[a]]), names(now))
  added <- setdiff(changed(plot$mapping, made$mapping), c("x", "y"))
  if (!is.null(made) && length(added)) {
    mapping <- if (is.null(made$given)) ggplot2::aes() else made$given
    mapping[added] <- plot$mapping[added]
    fresh <- made$make(mapping)
    users <- Filter(function(scale) is.null(scale$made_here), plot$scales$scales)
    labels <- plot$labels[changed(plot$labels, made$labels)]
    fresh <- suppressMessages(fresh + users + do.call(ggplot2::labs, as.list(labels)))
    plot$layers <- c(fresh$layers, plot$layers[-seq_len(made$n_layers)])
    for (part in c("data", "mapping", "scales", "labels")) {
      plot[[part]] <- fresh[[part]]
    }
  }
  class(plot) <- setdiff(class(plot), "rmq_ggplot")
  ggplot2::ggplot_build(plot, ...)
}

utils::globalVariables(c(".data", "colour"))

as_ggplot <- function(figure, mapping, data, marks_of = NULL) {
  panels <- figure$panels
  alike <- length(unique(lapply(panels, `[`, c("x", "y")))) == 1
  places <- facet_places(figure, alike)
  table <- checked_table(data, figure, mapping)
  by_row <- !is.null(marks_of)
  drawn <- drawn_rows(figure, places, table)
  rows <- if (by_row) point_rows(figure, table) else drawn
  looks <- series_looks(figure, mapping, by_row, rows)
  layers <- if (by_row) points_layer(rows, marks_of) else mark_layers(figure, places, table, looks)
  corners <- do.call(rbind, Map(function(panel, k) {
    data.frame(.x = panel$x$limits, .y = panel$y$limits, places[k, ], row.names = NULL)
  }, panels, seq_along(panels)))
  series <- data.frame(.group = factor(looks$names, looks$names))
  everywhere <- ggplot2::aes(.data$.x, .data$.y)
  everywhere[names(looks$rows)] <- looks$rows
  ggplot2::ggplot(drawn, everywhere) +
    frame_layer(corners, length(panels), by_row) +
    # A scale lists its values in the order in which it meets them.
    ggplot2::geom_blank(looks$series, series, inherit.aes = FALSE, show.legend = FALSE) +
    layers +
    looks$scales +
    legend_layers(looks$key, looks$key_title, places[1, ]) +
    (if (is_framed(figure)) ggplot2::theme_test() else unframed_theme()) +
    (if (alike) common_axes(panels[[1]]) else ggplot2::labs(x = NULL, y = NULL)) +
    (if (length(panels) > 1) facets(figure, alike)) +
    shaped_coord(panels[[1]], alike) +
    ggplot2::theme(
      aspect.ratio = panels[[1]]$aspect, plot.margin = ggplot2::margin(8, 8, 8, 8),
      panel.spacing = ggplot2::unit(1.3, "lines")
    )
}

# In a small panel the labels around a circle reach past its edge, so titles keep their distance.
unframed_theme <- function() {
  ggplot2::theme_void() + ggplot2::theme(
    strip.text = ggplot2::element_text(margin = ggplot2::margin(2, 6, 6, 6)),
    axis.title.x = ggplot2::element_text(size = ggplot2::rel(0.85), margin = ggplot2::margin(5))
  )
}

# A layer may show only some of the rows, so the mapping's other variables become columns too.
checked_table <- function(data, figure, mapping) {
  if (is.data.frame(data) && nrow(data) != figure$n) {
    refuse(NULL, "data has ", nrow(data), " rows, and there are ", figure$n, " points.")
  }
  table <- if (is.data.frame(data)) as.list(data) else list()
  for (term in Filter(rlang::is_quosure, as.list(mapping))) {
    for (name in setdiff(all.vars(term), names(table))) {
      value <- get0(name, rlang::quo_get_env(term))
      table[[name]] <- if (vctrs::vec_is(value, size = figure$n)) value
    }
  }
  if (length(table)) vctrs::new_data_frame(table, as.integer(figure$n))
}

# The complete points, with their groups and the columns of the user's table.
point_rows <- function(figure, table) {
  rows <- data.frame(.row = seq_len(figure$n))
  groups <- figure$arguments$options$groups
  if (!is.null(groups)) {
    labels <- union(levels(groups), figure$no_label)
    rows$.group <- replace(factor(groups, labels), unlabelled(groups), figure$no_label)
  }
  rows[names(table)] <- table
  rows[!rows$.row %in% figure$missing, , drop = FALSE]
}

unlabelled <- function(groups) {
  is.na(groups) | !nzchar(trimws(groups))
}

# A user's theme may replace the plot's, and so may a user's coord, so both hold the shape.
shaped_coord <- function(panel, alike) {
  coord <- ggplot2::coord_cartesian(
    if (alike) panel$x$limits, if (alike) panel$y$limits,
    expand = FALSE, clip = if (alike && !panel$framed) "off" else "on"
  )
  ggplot2::ggproto(NULL, coord, aspect = function(ranges) panel$aspect)
}

# The plot's own data: the rows that are drawn, with their places on the page.
drawn_rows <- function(figure, places, table) {
  series <- setdiff(vapply(c(figure$key, all_marks(figure)), `[[`, "", "series"), "")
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
  given <- figure$arguments$options
  bare <- !any(by_group %in% names(given))
  # A facet may lack some groups, so their colours go by name.
  if (!is.null(given$groups) && is.character(given$colors) && length(given$colors) > 1) {
    labels <- levels(droplevels(given$groups[!unlabelled(given$groups)]))
    figure$arguments$options$colors <- as.list(stats::setNames(given$colors, labels))
  }
  function(rows, colours) {
    # In two dimensions, the dots of tied rows depend on their colours.
    coloured <- bare && figure$dim == 2 && length(unique(colours)) > 1
    if (!coloured && length(rows) == figure$n - length(figure$missing)) {
      return(lapply(figure$panels[[1]]$marks, function(mark) {
        mark$rows <- if (!is.null(mark$rows)) match(mark$rows, rows)
        mark
      }))
    }
    arguments <- c(figure$arguments, figure$earlier, list(rows = rows))
    by_row <- lengths(arguments$options) == figure$n &
      names(arguments$options) %in% c("groups", "clusters", "color") &
      !vapply(arguments$options, is.list, NA)
    arguments$options[by_row] <- lapply(arguments$options[by_row], `[`, rows)
    if (coloured) {
      arguments$options[c("color", "colors")] <- NULL
      arguments$options$color <- as_hex(colours, call)
    }
    if (!is.null(given$groups) && all(unlabelled(given$groups[rows]))) {
      arguments$options <- given[names(given) %in% c("view", "center", "radius", "size")]
    }
    call_engine("figure", arguments, call = call)$panels[[1]]$marks
  }
}

# Colours and symbols stand for the user's variables, and otherwise for a series: a group or level,
# in the column .group. The entries of the legend that belong to no scale are the `key`.
series_looks <- function(figure, mapping, of_points, table) {
  marks <- c(figure$key, all_marks(figure))
  names <- vapply(marks, `[[`, "", "series")
  first <- nzchar(names) & !duplicated(names)
  field <- function(name) stats::setNames(vapply(marks[first], `[[`, "", name), names[first])
  styles <- field("style")
  series <- ggplot2::aes(colour = .data$.group, shape = .data$.group)
  series <- series[c(any(first), length(unique(styles)) > 1 && all(styles %in% names(symbols)))]
  shared <- shared_colour(mapping, table, of_points, figure$no_label)
  if (!is.null(shared) || !is.null(mapping$colour) && is.null(table[[".group"]])) {
    series <- series[0]
  }
  series <- series[!names(series) %in% names(mapping)]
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
  key_title <- if (!length(series)) figure$key_title
  if (!is.null(shared) && !of_points) {
    series <- shared
    scales <- c(scales, list(ggplot2::labs(colour = rlang::as_label(mapping$colour))))
  }
  in_a_scale <- first[seq_along(figure$key)] & (length(series) > 0 || of_points)
  list(
    rows = rows, series = series, scales = scales, names = names[first],
    key = figure$key[!in_a_scale], key_title = key_title
  )
}

# If the user's colour is the same within each series of rows, return it as a mapping of .group,
# which centres and regions can follow.
shared_colour <- function(mapping, table, of_points, no_label) {
  if (is.null(mapping$colour) || is.null(table[[".group"]])) {
    return(NULL)
  }
  colour <- rlang::eval_tidy(mapping$colour, table)
  pairs <- vctrs::vec_unique(vctrs::data_frame(group = as.character(table$.group), colour = colour))
  if (!anyDuplicated(pairs$group, incomparables = no_label)) {
    return(ggplot2::aes(colour = (!!pairs$colour)[match(.data$.group, !!pairs$group)]))
  }
  if (!of_points) {
    refuse(NULL, "Colours stand for this plot's groups or levels, and the mapped colour varies ",
           "within them. Map it to shape, or autoplot() the points alone.")
  }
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
    ggplot2::geom_path(mapping[-4], twice, na.rm = TRUE, inherit.aes = FALSE, key_glyph = line_key),
    ggplot2::geom_point(mapping[-3], nowhere, na.rm = TRUE, inherit.aes = FALSE),
    scale("linewidth", ggplot2::guide_legend(override.aes = as.list(keys[-1]))),
    scale("stroke", "legend")
  )
}

line_key <- function(data, params, size) {
  line <- ggplot2::draw_key_path(data, params, size)
  if (!isTRUE(data$capped)) {
    return(line)
  }
  ends <- grid::unit.c(line$x0, line$x1)
  cap <- grid::unit(cap_inches / 2, "inches")
  grid::grobTree(line, grid::segmentsGrob(ends, line$y0 - cap, ends, line$y0 + cap, gp = line$gp))
}
