"""A seeded model of an installation's bad days.

`schedule` draws moves from a seed, and `world` plays them. Each of the library's jobs is a writer with threads of its
own, which `scheduler` runs one at a time, and which `wiring` stops at each call to the lake or the store. `facts` keeps
what really happened, and `oracle` holds it against the promises. Those two import nothing of the library.
"""
