# Points hold their coordinates: a vector, or a matrix that passes for a vector of its rows, with a
# `layout`. They are atomic, since model.frame() refuses lists and na.omit() passes over them. But
# one point from the engine, or of several coordinates, sits in a list, which keeps it whole when
# tapply() and sapply() unlist it.
# Until this package is loaded, the class "noquote" has base R's `[` keep the attributes.
new_points <- function(values, layout) {
  classes <- c("rmq_points", "noquote")
  layout$values <- NULL
  width <- length(layout$names)
  values <- shared$sealed(values, width)
  attributes(values) <- if (width > 1) list(dim = c(length(values) / width, width))
  points <- structure(values, layout = layout, class = classes)
  if (width > 1 && length(values) == width) {
    points <- structure(list(points), layout = layout, class = classes)
  }
  points
}

open_points <- function(x) {
  shared$open_points(x)
}

# The rows at these positions, of which NA gives a missing one.
take_rows <- function(x, rows) {
  own <- open_points(x)
  new_points(own$values[rows, ], own)
}

point_fields <- c("coordinates", "vectors", "names", "manifold", "resolution", "charts")

#' @export
`$.rmq_points` <- function(x, name) {
  name <- point_fields[pmatch(name, point_fields)]
  computed <- name %in% c("vectors", if (isTRUE(layout_of(x)$joined)) "resolution")
  if (computed) call_engine(name, receiver = x) else shared$field_of(x, name)
}

#' @export
`$<-.rmq_points` <- function(x, name, value) { # nolint: object_name_linter.
  refuse(NULL, "The fields of points cannot be changed. Assign rows, or make new points.")
}

#' @importFrom utils .DollarNames
#' @export
.DollarNames.rmq_points <- function(x, pattern = "") { # nolint: object_name_linter.
  grep(pattern, point_fields, value = TRUE)
}

#' @export
length.rmq_points <- function(x) {
  NROW(if (is.list(x)) open_points(x)$values else unclass(x))
}

#' @export
`length<-.rmq_points` <- function(x, value) {
  x[seq_len(value)]
}

#' @export
dim.rmq_points <- function(x) {
  NULL
}

#' @export
names.rmq_points <- function(x) {
  NULL
}

#' @export
`names<-.rmq_points` <- function(x, value) {
  x
}

#' @export
is.matrix.rmq_points <- function(x) {
  FALSE
}

#' @export
is.array.rmq_points <- is.matrix.rmq_points

#' @export
is.numeric.rmq_points <- is.matrix.rmq_points

#' @export
`[.rmq_points` <- function(x, i, j, ...) {
  if (!missing(j)) {
    refuse(NULL, "Points take rows only. For columns, index $coordinates.")
  }
  if (!missing(i) && is.character(i)) {
    refuse(NULL, "Points have no names. Take rows by number, or with TRUE and FALSE.")
  }
  take_rows(x, seq_along(x)[i])
}

#' @export
`[[.rmq_points` <- function(x, i, ...) {
  if (is.character(i)) `$.rmq_points`(x, i) else take_rows(x, seq_along(x)[[i]])
}

#' @export
`[<-.rmq_points` <- function(x, i, j, value) {
  if (!missing(j)) {
    refuse(NULL, "Points take rows only.")
  }
  rows <- seq_along(x)
  rows[i] <- length(x) + seq_along(value)
  take_rows(c(x, value), rows)
}

#' @export
`[[<-.rmq_points` <- function(x, i, value) {
  if (!is.numeric(i) || length(i) != 1 || length(value) != 1) {
    refuse(NULL, "[[<- takes one row number and one point.")
  }
  `[<-`(x, i, value = value)
}

#' @export
c.rmq_points <- function(...) {
  vctrs::list_unchop(unname(list(...)))
}

#' @export
rep.rmq_points <- function(x, ...) {
  # ifelse() is not generic, but repeats its arguments before it strips them.
  if (identical(sys.function(sys.parent()), ifelse)) {
    refuse(NULL, "ifelse() would make plain numbers of points. Use replace() or dplyr::if_else().")
  }
  take_rows(x, rep(seq_along(x), ...))
}

# aggregate(. ~ g) comes here too.
#' @export
cbind.rmq_points <- function(...) {
  if (!any(vapply(list(...), is.data.frame, NA))) {
    refuse(
      NULL, "cbind() would make plain numbers of points. Use data.frame() or $coordinates; in a ",
      "formula, name one response, as in y ~ g."
    )
  }
  cbind.data.frame(...)
}

#' @importFrom stats aggregate
#' @export
aggregate.rmq_points <- function(x, ...) {
  aggregate(data.frame(x), ...)
}

#' @export
by.rmq_points <- function(data, INDICES, FUN, ..., simplify = FALSE) { # nolint: object_name_linter.
  groups <- if (is.list(INDICES)) INDICES else list(group = INDICES)
  structure(tapply(data, groups, FUN, ..., simplify = simplify), call = match.call(), class = "by")
}

# The set operations ask for this before they match.
#' @export
as.vector.rmq_points <- function(x, mode = "any") {
  if (mode == "any") x else if (mode == "list") as.list(x) else match.fun(paste0("as.", mode))(x)
}

#' @export
as.list.rmq_points <- function(x, ...) {
  vctrs::vec_chop(x)
}

#' @export
is.na.rmq_points <- function(x) {
  is.na(rowSums(open_points(x)$values))
}

#' @export
is.finite.rmq_points <- function(x) {
  !is.na(x)
}

#' @export
is.infinite.rmq_points <- function(x) {
  logical(length(x))
}

#' @export
anyNA.rmq_points <- function(x, recursive = FALSE) {
  any(is.na(x))
}

#' @importFrom stats na.omit
#' @export
na.omit.rmq_points <- function(object, ...) {
  object[!is.na(object)]
}

#' @export
duplicated.rmq_points <- function(x, incomparables = FALSE, ...) {
  duplicated(vctrs::vec_duplicate_id(x), ...)
}

#' @export
anyDuplicated.rmq_points <- function(x, incomparables = FALSE, ...) {
  anyDuplicated(vctrs::vec_duplicate_id(x), ...)
}

#' @export
unique.rmq_points <- function(x, incomparables = FALSE, ...) {
  x[!duplicated(x, ...)]
}

#' @export
xtfrm.rmq_points <- function(x) {
  vctrs::vec_rank(vec_proxy_equal(x), ties = "dense", incomplete = "na")
}

# match() compares these, and asks for each side alone. As shares of a turn they allow for units and
# ranges. Other coordinates need both sides, which only the frames of known callers show.
#' @export
mtfrm.rmq_points <- function(x) {
  caller <- sys.function(sys.parent())
  known <- Position(function(f) identical(f, caller), list(match, `%in%`, merge.data.frame))
  if (!is.na(known)) {
    sides <- mget(if (known == 3) c("bx", "by") else c("x", "table"), parent.frame())
    if (any(vapply(sides, is.numeric, NA))) {
      refuse(NULL, "Points cannot be matched with plain numbers. Make points of those too.")
    }
    sides <- Filter(function(side) inherits(side, "rmq_points"), sides)
    x <- vctrs::vec_cast(x, Reduce(vctrs::vec_ptype2, sides))
  }
  places <- vec_proxy_equal.rmq_points(x)
  for (k in which(is.finite(layout_of(x)$turns))) {
    places[[k]] <- places[[k]] %% cells_in_a_turn
  }
  do.call(paste, lapply(unname(places), sprintf, fmt = "%.17g"))
}

#' @export
Ops.rmq_points <- function(e1, e2) {
  operator <- .Generic # nolint: object_usage_linter.
  if (!operator %in% c("==", "!=")) {
    refuse_arithmetic()
  }
  vctrs::vec_equal(e1, e2) == (operator == "==")
}

#' @export
Math.rmq_points <- function(x, ...) {
  refuse_arithmetic()
}

#' @export
Summary.rmq_points <- function(..., na.rm) { # nolint: object_name_linter.
  refuse_arithmetic()
}

#' @export
diff.rmq_points <- Math.rmq_points

refuse_arithmetic <- function() {
  refuse(
    NULL, "Points have no arithmetic and no least or greatest. For their spread, use ",
    "rmq_describe(); for plain numbers, $coordinates."
  )
}

#' @export
scale.rmq_points <- function(x, center, scale) {
  refuse_arithmetic()
}

# The functions of stats that ask for plain numbers, such as sd(), dist() and acf(), are not
# generic, and would take 1 and 359 degrees to be far apart. Others, such as approx(), ask through
# a converter, which only a plot may do.
refuse_statistics <- function() {
  frame <- sys.parent(2)
  is_in <- function(frame, package) identical(topenv(sys.frame(frame)), asNamespace(package))
  converters <- list(data.matrix, findInterval, grDevices::xy.coords, grDevices::xyz.coords)
  converts <- frame > 0 && any(vapply(converters, identical, NA, sys.function(frame)))
  if (if (converts) !is_in(sys.parents()[frame], "graphics") else is_in(frame, "stats")) {
    refuse_arithmetic()
  }
}

#' @export
as.double.rmq_points <- function(x, ...) {
  refuse_statistics()
  as.double(as.matrix(x))
}

#' @export
as.integer.rmq_points <- function(x, ...) {
  as.integer(as.double(x))
}

#' @export
as.matrix.rmq_points <- function(x, ...) {
  refuse_statistics()
  own <- open_points(x)
  columns <- if (isTRUE(own$stacked)) t(matrix(1:9, 3)) else seq_along(own$names)
  `colnames<-`(own$values[, c(columns), drop = FALSE], own$names)
}

# data.frame() sets `optional`, and gets one column of points.
#' @export
as.data.frame.rmq_points <- function(x, row.names = NULL, optional = FALSE, ...) { # nolint
  if (!optional) {
    return(as.data.frame(as.matrix(x), row.names, ...))
  }
  structure(list(x), row.names = .set_row_names(length(x)), class = "data.frame")
}

#' @export
all.equal.rmq_points <- function(target, current, ...) {
  open <- function(x) if (inherits(x, "rmq_points")) open_points(x)[c("values", "charts")] else x
  all.equal(open(target), open(current), ...)
}

#' @importFrom vctrs vec_proxy
#' @export
vec_proxy.rmq_points <- function(x, ...) {
  vctrs::new_data_frame(list(values = open_points(x)$values))
}

#' @importFrom vctrs vec_restore
#' @export
vec_restore.rmq_points <- function(x, to, ...) {
  new_points(x$values, layout_of(to))
}

layout_of <- function(x) {
  own <- attr(x, "layout", exact = TRUE)
  if (is.null(own)) open_points(x) else own
}

# Angles in one cell are equal, so that the rounding error of a change of units parts none.
cells_in_a_turn <- 1e9

# A row that lacks one coordinate is missing as a whole. A factor of several coordinates can give
# one place in many ways, as at a pole, and the engine picks one.
#' @importFrom vctrs vec_proxy_equal
#' @export
vec_proxy_equal.rmq_points <- function(x, ...) {
  own <- layout_of(x)
  is_ambiguous <- length(own$names) > length(own$manifold) && length(x) > 0
  values <- if (is_ambiguous) call_engine("places", list(points = x)) else as.matrix(x)
  turns <- own$turns
  for (k in which(is.finite(turns))) {
    # With an irrational offset, no round number lies on the edge of a cell.
    values[, k] <- floor(values[, k] / turns[k] * cells_in_a_turn + sqrt(0.2))
  }
  values[is.na(x), ] <- NA
  as.data.frame(values)
}

#' @importFrom vctrs vec_proxy_order
#' @export
vec_proxy_order.rmq_points <- vec_proxy_equal.rmq_points

#' @importFrom vctrs vec_ptype2
#' @export
vec_ptype2.rmq_points.rmq_points <- function(x, y, ...) {
  if (have_one_layout(x, y)) x[0] else call_engine("joined", list(a = x[0], b = y[0]))
}

#' @importFrom vctrs vec_cast
#' @export
vec_cast.rmq_points.rmq_points <- function(x, to, ...) {
  if (have_one_layout(x, to)) {
    return(x)
  }
  converted <- call_engine("converted", list(points = x, like = to[0]))
  new_points(open_points(converted)$values, layout_of(to))
}

have_one_layout <- function(a, b) {
  a <- layout_of(a)
  b <- layout_of(b)
  identical(a$charts, b$charts) && identical(a$joined, b$joined)
}

#' @importFrom vctrs vec_ptype_abbr
#' @export
vec_ptype_abbr.rmq_points <- function(x, ...) {
  layout_of(x)$space
}

#' @importFrom vctrs vec_ptype_full
#' @export
vec_ptype_full.rmq_points <- function(x, ...) {
  paste("points on", layout_of(x)$space)
}

# The coordinates as a table to be read, in which bearings, times and dates are text.
readable <- function(x) {
  table <- as.data.frame(x)
  if (isTRUE(layout_of(x)$dials)) {
    labels <- call_engine("dial_labels", list(points = x))
    table[labels$columns] <- labels$text
  }
  table
}

#' @export
format.rmq_points <- function(x, digits = 5, ...) {
  digits <- if (is.null(digits)) 5 else digits
  write <- function(v) if (is.numeric(v)) sprintf("%.*g", as.integer(digits), v) else v
  text <- do.call(paste, c(unname(lapply(readable(x), write)), sep = ", "))
  replace(if (length(layout_of(x)$names) > 1) sprintf("(%s)", text) else text, is.na(x), NA)
}

# Unlike format(), this loses no digits, and has no comma that write.csv() would leave unquoted.
#' @export
as.character.rmq_points <- function(x, ...) {
  replace(do.call(paste, unname(as.data.frame(x))), is.na(x), NA)
}

#' @export
print.rmq_points <- function(x, ...) {
  shown <- 6
  n <- length(x)
  writeLines(paste(thousands(n), ngettext(n, "point", "points"), "on", layout_of(x)$space))
  print(readable(x[seq_len(min(n, shown))]), ...)
  if (n > shown) {
    cat("... and", thousands(n - shown), "more\n")
  }
  invisible(x)
}

#' @importFrom utils str
#' @export
str.rmq_points <- function(object, ...) {
  first <- format(utils::head(object, 3))
  cat("", vec_ptype_full(object), paste0("[1:", length(object), "]"), first)
  cat(if (length(object) > length(first)) " ...", "\n", sep = "")
}
