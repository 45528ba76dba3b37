"""A two-star, a triangle and a gwesp term in Python, written as each engine's manual shows."""

import math

import ergmx

DECAY = 0.5
RATIO, SCALE = 1 - math.exp(-DECAY), math.exp(DECAY)


def declare_ours():
    @ergmx.term
    def pystar(net, i, j, out):
        out[0] = net.degree(i) + net.degree(j)

    @ergmx.term
    def pytriangle(net, i, j, out):
        for k in net.neighbors(i):
            out[0] += net.has_edge(j, k)

    @ergmx.term
    def pygwesp(net, i, j, out):
        shared = 0
        for k in net.neighbors(i):
            if net.has_edge(j, k):
                shared += 1
                out[0] += RATIO ** net.shared_partners(i, k) + RATIO ** net.shared_partners(j, k)
        out[0] += SCALE * (1 - RATIO**shared)


def declare_theirs():
    class Star(ergmx.UserTerm):
        def change(self, net, i, j, adding):
            return [(net.degree(i) + net.degree(j) - 2 * (not adding)) * (1 if adding else -1)]

    class Triangle(ergmx.UserTerm):
        triadic = True

        def change(self, net, i, j, adding):
            shared = len(set(net.neighbours(i)).intersection(net.neighbours(j)))
            return [shared if adding else -shared]

    class Gwesp(ergmx.UserTerm):
        triadic = True

        def change(self, net, i, j, adding):
            of_i, of_j = set(net.neighbours(i)) - {j}, set(net.neighbours(j)) - {i}
            shared = of_i & of_j
            total = SCALE * (1 - RATIO ** len(shared))
            for of_k in map(net.neighbours, shared):
                total += sum(RATIO ** len(of_end.intersection(of_k)) for of_end in (of_i, of_j))
            return [total if adding else -total]

    for name, term in [("pystar", Star), ("pytriangle", Triangle), ("pygwesp", Gwesp)]:
        ergmx.register_term(name, term)


declare_theirs() if hasattr(ergmx, "UserTerm") else declare_ours()
