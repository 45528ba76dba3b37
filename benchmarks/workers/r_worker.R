# Runs one benchmark job with R's ergm: Rscript r_worker.R JOB.json RESULT.json
suppressMessages({library(ergm); library(jsonlite)})
paths <- commandArgs(trailingOnly = TRUE)
job <- fromJSON(paths[1])

spec <- job$network
first_mode <- if (is.null(spec$bipartite)) FALSE else spec$bipartite
net <- network.initialize(spec$n, directed = spec$directed, bipartite = first_mode)
net[spec$edges + 1] <- 1
if (length(spec$missing) > 0) net[spec$missing + 1] <- NA
for (name in names(spec$vertex_attrs)) set.vertex.attribute(net, name, spec$vertex_attrs[[name]])
for (name in names(spec$graph_attrs)) set.network.attribute(net, name, spec$graph_attrs[[name]])

model <- as.formula(paste("net ~", job$formula))
constraints <- as.formula(paste("~", if (is.null(job$constraints)) "." else job$constraints))

fit <- function() {
  result <- ergm(model, constraints = constraints, control = control.ergm(seed = job$seed))
  list(coef = I(unname(coef(result))), stderr = I(unname(sqrt(diag(vcov(result))))),
       loglik = as.numeric(logLik(result)))
}

sample <- function() {
  settings <- control.simulate.formula(MCMC.burnin = job$burnin, MCMC.interval = job$interval)
  draws <- simulate(model, coef = as.numeric(job$coef), nsim = job$nsim, output = "stats",
                    constraints = constraints, control = settings, seed = job$seed)
  list(draws = unname(as.matrix(draws)))
}

goodness <- function() {
  result <- ergm(model, eval.loglik = FALSE, control = control.ergm(seed = job$seed))
  check <- function(seed) unname(gof(result, control = control.gof.ergm(seed = seed))$sim.model)
  clock <- system.time(draws <- lapply(job$seeds, check), gcFirst = FALSE)
  list(draws = draws, task_seconds = clock[["user.self"]] + clock[["sys.self"]])
}

call <- function() {
  independent <- as.formula(paste("net ~", job$independent))
  spacing <- list(MCMC.burnin = 10 * job$interval, MCMC.interval = job$interval)
  draw <- function(output) {
    simulate(model, coef = job$coef, nsim = 100, output = output,
             control = do.call(control.simulate.formula, spacing))
  }
  fitted <- switch(job$call, predict = ergm(model, estimate = "MPLE"), gof = ergm(independent))
  empty <- net
  delete.edges(empty, valid.eids(empty))
  clock <- system.time(gcFirst = FALSE, switch(job$call,
    "statistics" = summary(model),
    "exact fit" = ergm(independent),
    "MPLE" = ergm(model, estimate = "MPLE"),
    "CD" = ergm(model, estimate = "CD", eval.loglik = FALSE),
    "simulate statistics" = draw("stats"),
    "simulate graphs" = draw("network"),
    "gof" = gof(fitted, control = do.call(control.gof.ergm, spacing)),
    "predict" = predict(fitted),
    "annealing" = san(as.formula(paste("empty ~", job$formula)), target.stats = job$targets),
    stop("ergm has no counterpart")))
  list(task_seconds = clock[["user.self"]] + clock[["sys.self"]])
}

task <- list(fit = fit, sample = sample, gof = goodness, call = call)[[job$task]]
clock <- system.time(
  result <- tryCatch(suppressWarnings(suppressMessages(task())),
                     error = function(problem) list(error = conditionMessage(problem))),
  gcFirst = FALSE)
result$cpu_seconds <- clock[["user.self"]] + clock[["sys.self"]]
write_json(result, paths[2], auto_unbox = TRUE, digits = NA, na = "string")
