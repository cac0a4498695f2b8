"""Make the shipped weights from all the data: python -m training"""

from pathlib import Path

from .running import arguments, write_weights

SHIPPED = Path(__file__).parents[1] / "softlink" / "_model" / "weights.npz"

if __name__ == "__main__":
    write_weights({SHIPPED: ()}, arguments(__doc__).parse_args())
