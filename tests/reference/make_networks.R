# Writes statnet.RData and two-mode.rds: small invented networks, as the network package saves them.
library(network)

club <- network.initialize(5, directed = TRUE)
network.vertex.names(club) <- c("Zoë", "b", "c", "d", "e")
club[cbind(c(1, 2, 2, 3, 4), c(2, 1, 3, 4, 1))] <- 1
club[3, 4] <- 0
club[1, 5] <- NA
club %v% "age" <- c(31, 42.5, NA, 18, 27)
club %v% "group" <- c("x", "y", NA, "x", "NA")
club %v% "member" <- c(TRUE, FALSE, TRUE, NA, FALSE)
club %v% "year" <- c(1L, 2L, NA, 4L, 5L)
club %n% "cost" <- matrix(1:25, 5)
ring <- network(cbind(1:4, c(2:4, 1)), matrix.type = "edgelist", directed = FALSE)
notes <- data.frame(a = 1:2)
save(club, ring, notes, file = "statnet.RData")

events <- network(rbind(c(1, 0), c(1, 1), c(0, 1)), bipartite = 3, directed = FALSE)
set.vertex.attribute(events, "age", c(20, 30, 40), v = 1:3)
saveRDS(events, "two-mode.rds")
