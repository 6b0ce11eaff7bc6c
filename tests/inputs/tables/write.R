# Writes the files r-*. Run it in this folder: Rscript write.R
flow <- c(1120.5, NA, 963, 1210.25, 840)
sky <- c("sun", "light rain", NA, "sun", "light rain")
tables <- list(
  flow = data.frame(year = 1871:1875, flow = flow),
  sky = data.frame(date = as.Date("2027-01-30") + 0:4, sky = sky),
  `flow-alone` = data.frame(flow = flow)
)
for (name in names(tables)) {
  file <- function(how) paste0("r-", how, "-", name, ".txt")
  table <- tables[[name]]
  write.table(table, file("table"))
  write.table(table, file("tabs"), sep = "\t", quote = FALSE)
  write.csv(table, file("csv"))
  write.csv2(table, file("csv2"), row.names = FALSE)
}
write.table(tables$flow, "r-commas-flow.txt", sep = ",")
write.table(tables$flow, "r-decimal-commas-flow.txt", dec = ",", quote = FALSE, row.names = FALSE)
writeLines(capture.output(print(tables$flow)), "r-print-flow.txt")
