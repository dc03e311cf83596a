#' Example data
#'
#' Six real data sets, with angles in degrees. Reading them needs no Python.
#'
#' * `rmq_comets()`: 3,768 comets from the Small-Body Database of NASA's Jet Propulsion Laboratory.
#'   `name`, the argument of `perihelion`, the longitude of the ascending `node`, `inclination`,
#'   `eccentricity` and `orbit_class`.
#' * `rmq_winds()`: 8,714 hours of 2013 at New York's three airports, from the Iowa Environmental
#'   Mesonet through nycflights13. `time` (UTC), the `hour` of Eastern Standard Time, and for `ewr`,
#'   `jfk` and `lga` a `_direction` (where the wind comes from, in steps of 10 with north as 360;
#'   `NA` if calm or not reported) and a `_speed` in knots. Neighbouring hours are not independent.
#' * `rmq_palaeomagnetic_sites()`: 133 volcanic sites near McMurdo, Antarctica, from the study
#'   \doi{10.1029/2008GC002072} through PmagPy. `site`, the mean declination `dec` and inclination
#'   `inc`, the study's `polarity`, `age` in millions of years, `lat` and `lon`.
#' * `rmq_proteins()`: 6,756 residues of 50 entries of the Protein Data Bank. `entry`, `chain`,
#'   `position`, `residue`, and the backbone angles `phi` and `psi`.
#' * `rmq_faults()`: 38 normal faults of Crete, from Angelier (1979) through mplstereonet. `strike`
#'   by the right-hand rule, `dip`, and the `slip_trend` and `slip_plunge` of the line of slip.
#' * `rmq_drill_rotations()`: 720 orientations of the wrist, elbow and shoulder of eight people who
#'   drill a plate, from Rancourt, Rivest and Asselin (2000) through the package rotations.
#'   `subject`, `joint`, `position`, `replicate`, and the quaternion `w`, `x`, `y`, `z`, which is
#'   missing in 106 rows.
#'
#' @source Each table keeps the terms of its source, which are in
#'   `system.file("python/rmquantile/datasets/tables/NOTICE.md", package = "rmquantile")`.
#' @return A data frame.
#' @examples
#' table(rmq_palaeomagnetic_sites()$polarity)
#' @name rmq_datasets
NULL

#' @rdname rmq_datasets
#' @export
rmq_comets <- function() {
  read_table("comets")
}

#' @rdname rmq_datasets
#' @export
rmq_winds <- function() {
  winds <- read_table("winds")
  winds$time <- as.POSIXct(winds$time, tz = "UTC", format = "%Y-%m-%dT%H:%M:%SZ")
  winds
}

#' @rdname rmq_datasets
#' @export
rmq_palaeomagnetic_sites <- function() {
  read_table("palaeomagnetic_sites")
}

#' @rdname rmq_datasets
#' @export
rmq_proteins <- function() {
  read_table("proteins")
}

#' @rdname rmq_datasets
#' @export
rmq_faults <- function() {
  read_table("faults")
}

#' @rdname rmq_datasets
#' @export
rmq_drill_rotations <- function() {
  read_table("drill_rotations")
}

read_table <- function(name) {
  path <- bundled("python", "rmquantile", "datasets", "tables", paste0(name, ".csv"))
  utils::read.csv(path, encoding = "UTF-8")
}
