#' Make points from bearings, times of day and dates
#'
#' These are circles that print and plot in their own terms. Their coordinates are degrees clockwise
#' from north, hours since midnight, and days since the year began.
#'
#' A time counts by the clock and calendar of its own time zone. A date has one place in every year,
#' on a circle of 365 days: 29 February lies midway between the days beside it. Dates without times
#' stand at their noon, so 1 January is 0.5.
#'
#' @param directions Degrees, or the sixteen points of the compass in letters or words, in any case.
#'   A calm has no direction, so make it `NA` first.
#' @param times A `POSIXct`, `difftime` or `hms` vector; numbers of hours; or text such as
#'   `"06:30"`, `"6:30 pm"` or `"2024-03-14 06:30"`.
#' @param dates A `Date` or `POSIXct` vector, or text with the year first, such as `"2024-03-14"`.
#' @inheritParams rmq_points
#' @return [Points][rmq_points] on the circle.
#' @examplesIf rmq_ready()
#' median(rmq_compass(c("N", "nne", "NW", "North-East", "N")))
#' rmq_time_of_day(c("23:30", "00:15"))
#' rmq_time_of_year(as.Date(c("2023-12-30", "2024-02-29")))
#' @export
rmq_compass <- function(directions, resolution = NULL) {
  name <- variable_name(substitute(directions))
  arguments <- list(directions = directions, resolution = resolution, name = name)
  call_engine("compass", arguments, call = sys.call())
}

#' @rdname rmq_compass
#' @export
rmq_time_of_day <- function(times, resolution = NULL) {
  if (inherits(times, "Date")) {
    refuse(sys.call(), "times holds dates, which have no time of day.")
  }
  name <- variable_name(substitute(times))
  arguments <- list(times = local_clock(times), resolution = resolution, name = name)
  call_engine("time_of_day", arguments, call = sys.call())
}

#' @rdname rmq_compass
#' @export
rmq_time_of_year <- function(dates, resolution = NULL) {
  name <- variable_name(substitute(dates))
  arguments <- list(dates = local_clock(dates), resolution = resolution, name = name)
  call_engine("time_of_year", arguments, call = sys.call())
}

# The engine reads times as UTC, so it gets those at which UTC's clock shows the same.
local_clock <- function(x) {
  if (!inherits(x, "POSIXt")) {
    return(x)
  }
  x <- as.POSIXlt(x)
  .POSIXct(((as.double(as.Date(x)) * 24 + x$hour) * 60 + x$min) * 60 + x$sec, "UTC")
}
