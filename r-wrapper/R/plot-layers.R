# The engine's marks as layers of a ggplot.

# ggplot2's unit of size, in printer's points.
ggplot_unit <- 2.13

# Return the geom that draws a mark, and the values of its aesthetics.
mark_geom <- function(mark) {
  color <- color_of(mark)
  size <- mark$size / ggplot_unit
  stroke <- edge_width(mark)
  switch(mark$kind,
    area = list(ggplot2::GeomPolygon, list(fill = color, linetype = 0)),
    lines = list(ggplot2::GeomPath, list(colour = color, linewidth = size, linetype = mark$style)),
    points = list(ggplot2::GeomPoint, c(symbol_of(mark), size = list(size), stroke = stroke)),
    text = list(ggplot2::GeomText, list(
      label = as_plotmath(mark$texts), hjust = mark$hjust, vjust = mark$vjust, colour = color,
      size = mark$size / ggplot2::.pt
    ))
  )
}

# A mark's vertices. Those of rows have the columns of the user's table too.
mark_table <- function(mark, place, table = NULL, series = NULL) {
  own <- vctrs::data_frame(.x = mark$x, .y = mark$y, .piece = cumsum(is.na(mark$x)))
  own[names(place)] <- place
  own$.group <- if (nzchar(mark$series)) factor(mark$series, union(series, mark$series))
  own$.row <- mark$rows
  if (!is.null(mark$rows)) {
    own[names(table)] <- lapply(table, vctrs::vec_slice, mark$rows)
  }
  if (anyNA(mark$x)) vctrs::vec_slice(own, !is.na(mark$x)) else own
}

# A layer for each mark. `looks` has the mappings of rows, and of groups or levels.
mark_layers <- function(figure, places, table = NULL, looks = list()) {
  labelled <- lapply(Filter(function(mark) nzchar(mark$label), all_marks(figure)), `[[`, "series")
  labelled <- setdiff(labelled, "")
  layer <- function(mark, place) {
    mapped <- if (!is.null(mark$rows)) looks$rows else if (nzchar(mark$series)) looks$series
    mapping <- mark_mapping(mark, mapped, figure$fill_strength)
    parts <- mark_geom(mark)
    fixed <- parts[[2]][setdiff(names(parts[[2]]), names(mapping))]
    if (!is.null(mapping$colour) && is.null(mapping$alpha)) {
      fixed$alpha <- mark$alpha
    }
    shown <- nzchar(mark$label) || !is.null(mark$rows) && !mark$series %in% labelled
    data <- mark_table(mark, place, table, looks$names)
    if (is.expression(fixed$label)) {
      fixed[c("label", "parse")] <- list(vapply(fixed$label, deparse1, ""), TRUE)
    }
    if (!is.null(mark$rows) && !is.null(mapped$colour) && !is.null(fixed$size)) {
      where <- data[c(".x", ".y", names(place))]
      shares <- nested_shares(where, rlang::eval_tidy(mapped$colour, data))
      fixed$size <- if (any(shares < 1)) fixed$size * sqrt(shares) else fixed$size
    }
    # Facets may repeat the rows, so what varies along them must be a column.
    for (name in names(which(lengths(fixed) > 1))) {
      data[[paste0(".", name)]] <- fixed[[name]]
      mapping[[name]] <- ggplot2::aes(I(.data[[!!paste0(".", name)]]))$x
      fixed[[name]] <- NULL
    }
    if (!is.null(data[[".size"]])) {
      data <- vctrs::vec_slice(data, order(-data$.size))
    }
    ggplot2::layer(
      parts[[1]], "identity", data, mapping, "identity", fixed,
      inherit.aes = FALSE, show.legend = if (shown) NA else FALSE
    )
  }
  if (figure$matrix) {
    # Its panels show the same marks, and each layer takes ggplot2 a hundredth of a second.
    return(do.call(Map, c(function(...) {
      mark <- ..1
      each <- vctrs::vec_rep_each(places, length(mark$x))
      for (name in intersect(c("x", "y", "rows", "colors"), names(mark))) {
        mark[[name]] <- unlist(lapply(list(...), `[[`, name))
      }
      layer(mark, each)
    }, lapply(figure$panels, `[[`, "marks"))))
  }
  unlist(Map(function(panel, k) {
    lapply(panel$marks, layer, places[k, , drop = FALSE])
  }, figure$panels, seq_along(figure$panels)))
}

# For each row, the share of those at its place that have its colour or a rarer one. Dots of these
# areas, one inside the other, show each colour in proportion to its rows.
nested_shares <- function(places, colours) {
  place <- vctrs::vec_group_id(places)
  pair <- vctrs::vec_group_id(data.frame(place, colours))
  counts <- tabulate(pair)
  totals <- tabulate(place)
  own <- place[!duplicated(pair)]
  rarest_first <- order(own, counts)
  counts[rarest_first] <- cumsum(counts[rarest_first]) - (cumsum(totals) - totals)[sort(own)]
  counts[pair] / totals[place]
}

all_marks <- function(figure) {
  unlist(lapply(figure$panels, `[[`, "marks"), recursive = FALSE)
}

mark_mapping <- function(mark, mapped, fill_strength) {
  mapping <- switch(mark$kind,
    area = ggplot2::aes(.data$.x, .data$.y, subgroup = .data$.piece),
    lines = ggplot2::aes(.data$.x, .data$.y, group = .data$.piece),
    ggplot2::aes(.data$.x, .data$.y)
  )
  usable <- if (mark$kind == "points") names(mapped) else intersect(names(mapped), "colour")
  usable <- setdiff(usable, if (nzchar(mark$rim) && (mark$kind == "lines" || mark$hollow)) "colour")
  mapping[usable] <- mapped[usable]
  if ("shape" %in% usable && mark$style == "star") {
    mapping$shape <- NULL
  }
  if (!"colour" %in% usable || mark$kind == "lines" || mark$hollow) {
    return(mapping)
  }
  # Opaque shading is a tint of its contour's colour.
  strength <- if (mark$kind == "area" && mark$alpha == 1) fill_strength else 1
  mapping$fill <- ggplot2::aes(fill = ggplot2::after_scale(tint(colour, !!strength)))$fill
  if (nzchar(mark$rim)) {
    start <- rlang::quo_get_expr(mapping$colour)
    rim <- ggplot2::aes(colour = ggplot2::stage(!!start, after_scale = !!mark$rim))
    mapping$colour <- rim$colour
  }
  mapping
}

tint <- function(colors, strength) {
  channels <- grDevices::col2rgb(colors, alpha = TRUE) / 255
  grDevices::rgb(t(1 - strength * (1 - channels[1:3, , drop = FALSE])), alpha = channels[4, ])
}

# One layer that draws points. Stacks, roses, centres and regions depend on which rows share a
# facet, so `marks_of(rows, colours)` is asked in each. An aesthetic that is not mapped keeps its
# mark's. Without a `mapping`, that of the plot holds.
points_layer <- function(rows, marks_of, mapping = NULL) {
  geom <- ggplot2::ggproto("GeomRmqPoints", ggplot2::Geom,
    required_aes = "row",
    default_aes = ggplot2::aes(colour = NA, shape = NA, size = NA, alpha = NA),
    draw_key = function(data, params, size) {
      mark <- list(kind = "points", color = "grey40", alpha = 1, size = 5, hollow = FALSE, rim = "")
      look <- mark_geom(restyled(c(mark, shape = 21), data, TRUE))[[2]]
      ggplot2::draw_key_point(c(look, alpha = NA), params, size)
    },
    draw_panel = function(data, panel_params, coord) {
      data <- vctrs::vec_slice(data, order(data$row))
      groups <- rows[[".group"]][match(data$row, rows$.row)]
      grobs <- lapply(marks_of(data$row, data$colour), function(mark) {
        own <- if (is.null(mark$rows)) which(groups == mark$series) else mark$rows
        shown <- vctrs::vec_slice(data, own)
        # As in the legend, points differ in shape only by a scale.
        mark$shape <- 21
        mark_grob(restyled(mark, shown, !is.null(mark$rows)), panel_params, coord)
      })
      do.call(grid::grobTree, grobs)
    }
  )
  own <- ggplot2::aes(x = NULL, y = NULL, row = .data$.row)
  own[names(mapping)] <- mapping
  ggplot2::layer(geom, "identity", rows, own, "identity", inherit.aes = is.null(mapping))
}

# An empty layer that spans the panels. It refuses facets that would lay them over each other, or
# repeat what was worked out from all the rows beside only some of them.
frame_layer <- function(corners, n_panels, by_row) {
  stat <- ggplot2::ggproto("StatRmqFrame", ggplot2::StatIdentity,
    compute_layer = function(self, data, params, layout) {
      used <- layout$facet$vars()
      if (n_panels > 1 && !".panel" %in% used && !all(c(".up", ".across") %in% used)) {
        refuse(NULL, "This plot has panels of its own, which other facets would lay over each ",
               "other. Colour the rows instead, or plot each subset.")
      }
      if (!by_row && !all(used %in% c(".panel", ".up", ".across", ".group"))) {
        refuse(NULL, "This plot was worked out from all its rows, and facets would repeat it. ",
               "Facet the points, as in autoplot(y, data = table, confidence = 0.95), or part a ",
               "comparison's samples with kind = \"panels\".")
      }
      data
    }
  )
  ggplot2::geom_blank(ggplot2::aes(.data$.x, .data$.y), corners, stat, inherit.aes = FALSE)
}

# Rows take their own aesthetics, and a group's centre and regions those that its rows share.
restyled <- function(mark, data, by_row) {
  for (name in c("colour", "shape", if (by_row) c("size", "alpha"))) {
    values <- unique(data[[name]])
    if (all(is.na(values)) || !by_row && length(values) > 1) {
      next
    }
    values <- if (length(values) > 1) data[[name]] else values
    switch(name,
      colour = mark[c("color", "colors")] <- list(values, NULL),
      size = mark$size <- values * ggplot_unit,
      mark[[name]] <- values
    )
  }
  mark
}

mark_grob <- function(mark, panel_params, coord) {
  parts <- mark_geom(mark)
  table <- mark_table(mark, NULL)
  data <- data.frame(
    x = panel_params$x$get_transformation()$transform(table$.x),
    y = panel_params$y$get_transformation()$transform(table$.y),
    group = if (mark$kind == "area") 1 else table$.piece,
    subgroup = table$.piece
  )
  data <- parts[[1]]$use_defaults(data, parts[[2]][names(parts[[2]]) != "label"])
  data$label <- parts[[2]]$label
  parts[[1]]$draw_panel(data, panel_params, coord)
}
