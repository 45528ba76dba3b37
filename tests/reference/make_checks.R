# Writes checks.json: Rscript tests/reference/make_checks.R, from the project's root.
suppressMessages({library(ergm); library(coda); library(jsonlite)})

read_network <- function(name) {
  folders <- c("plugins/ergmx_data/networks", "tests/reference/networks")
  spec <- fromJSON(Filter(file.exists, file.path(folders, paste0(name, ".json")))[1])
  first_mode <- if (is.null(spec$bipartite) || !spec$bipartite) FALSE else spec$bipartite
  net <- network.initialize(spec$n, directed = spec$directed, bipartite = first_mode)
  net[spec$edges + 1] <- 1
  for (key in names(spec$vertex_attrs)) set.vertex.attribute(net, key, spec$vertex_attrs[[key]])
  net
}

observed <- function(name, stats) {
  net <- read_network(name)
  result <- gof(net ~ edges, coef = -3, GOF = reformulate(stats),
                control = control.gof.formula(nsim = 2))
  short <- c(degree = "deg", idegree = "ideg", odegree = "odeg", b1degree = "b1deg",
             b2degree = "b2deg", espartners = "espart", dspartners = "dspart", distance = "dist",
             triadcensus = "triadcensus")
  counts <- lapply(stats, function(stat) unname(result[[paste0("obs.", short[[stat]])]]))
  list(network = name, observed = setNames(counts, stats))
}

predicted <- function(name, formula, coef) {
  net <- read_network(name)
  found <- predict(as.formula(paste("net ~", formula)), coef)
  found <- found[round(seq(1, nrow(found), length.out = min(nrow(found), 300))), ]
  list(network = name, formula = formula, coef = coef, tail = found$tail - 1,
       head = found$head - 1, p = found$p)
}

# Correlated autoregressions of different orders, one of them nearly white.
set.seed(1)
chain <- function(shift) {
  x <- cbind(arima.sim(list(ar = 0.8), 400), arima.sim(list(ar = c(0.5, 0.3)), 400), rnorm(400))
  mcmc(round(x %*% rbind(c(1, 0.5, 0), c(0, 1, 0.1), c(0, 0, 3)) + shift, 3))
}
figures <- function(draws) {
  overview <- summary(draws)
  joint <- approx.hotelling.diff.test(draws)
  burn_in <- geweke.diag.mv(draws)
  list(draws = lapply(draws, function(x) unname(as.matrix(x))),
       moments = unname(overview$statistics), quantiles = unname(overview$quantiles),
       effective_size = unname(effectiveSize(draws)),
       r_hat = if (nchain(draws) > 1) unname(gelman.diag(draws, autoburnin = FALSE)$psrf[, 1]),
       cross_correlation = unname(crosscorr(draws)),
       autocorrelation = unname(autocorr.diag(draws, lags = 0:5)),
       geweke = unname(sapply(geweke.diag(draws), function(x) x$z)),
       joint = unname(c(joint$statistic, joint$p.value)),
       joint_geweke = unname(c(burn_in$statistic, burn_in$p.value)))
}

shared <- c("espartners", "dspartners", "distance", "triadcensus")
write_json(list(
  gof = list(
    observed("faux.mesa.high", c("degree", shared)),
    observed("kapferer", c("degree", shared)),
    observed("faux.dixon.high", c("idegree", "odegree", shared)),
    observed("samplk3", c("idegree", "odegree", shared)),
    observed("davis", c("b1degree", "b2degree", "dspartners", "distance"))),
  predictions = list(
    predicted("flomarriage", "edges + nodecov('wealth') + triangle", c(-2.5, 0.01, 0.2)),
    predicted("faux.mesa.high", "edges + nodematch('Grade') + gwesp(0.5, fixed=TRUE)", c(-6, 2, 1)),
    predicted("samplk3", "edges + mutual + gwidegree(0.4, fixed=TRUE)", c(-2, 2, -0.5)),
    predicted("davis", "edges + b1star(2) + gwb2dsp(0.3, fixed=TRUE)", c(-1, 0.2, -0.1))),
  chains = list(figures(mcmc.list(chain(0.3))),
                figures(mcmc.list(chain(0), chain(0.4), chain(0.1))))
), "tests/reference/checks.json", auto_unbox = TRUE, digits = 12, null = "null")
