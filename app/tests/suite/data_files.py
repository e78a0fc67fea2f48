"""Writes the same numbers in each way that people save them, with NumPy itself."""

import numpy as np

points = np.arange(12).reshape(4, 3) + 0.5
np.save("points.npy", points)
with open("points.bin", "wb") as renamed:
    np.save(renamed, points)
np.save("big-endian.npy", points.astype(">f4"))
np.save("padded.npy", np.pad(points, ((0, 0), (0, 1))))
np.savez("one.npz", points)
np.savez_compressed("several.npz", other=np.zeros(3), points=points)
np.savetxt("points.txt", points, header="x y z")
np.savetxt("points.csv", points, delimiter=",", header="x,y,z", comments="")
np.savetxt("points.txt.gz", points)
np.save("records.npy", np.rec.fromarrays(list(points.T), formats="f8,f8,f8", names="x,y,z"))
np.save("words.npy", np.array(["a", "b"]))
np.save("flat.npy", points.ravel())
np.pad(points, ((0, 0), (0, 1))).astype("f4").tofile("points.raw")
