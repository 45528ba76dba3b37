"""A term that other processes can import."""

import ergmx


@ergmx.term(registry=ergmx.Registry())
def twostars(net, i, j, out):
    out[0] = net.degree(i) + net.degree(j)
