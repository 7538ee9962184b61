"""An emulated terminal's screen as a picture, in DejaVu Sans Mono (Debian's fonts-dejavu-core)."""

from functools import cache

from PIL import Image, ImageColor, ImageDraw, ImageFont

WIDTH, HEIGHT, SIZE = 9, 18, 15
DEFAULTS = ("#d5d9e8", "#15161e")


@cache
def font(name: str) -> ImageFont.FreeTypeFont:
    """Load a font."""
    return ImageFont.truetype(f"{name}.ttf", SIZE)


def colour(name: str, default: str) -> tuple[int, ...]:
    """Read one of the emulator's colours."""
    name = default if name == "default" else name.removeprefix("bright")
    return ImageColor.getrgb(name if name in ImageColor.colormap else "#" + name.lstrip("#"))


def paint(screen) -> Image.Image:
    """Draw every cell of a pyte screen."""
    picture = Image.new("RGB", (screen.columns * WIDTH, screen.lines * HEIGHT))
    pen = ImageDraw.Draw(picture)
    for y in range(screen.lines):
        for x in range(screen.columns):
            cell, left, top = screen.buffer[y][x], x * WIDTH, y * HEIGHT
            ink, paper = map(colour, (cell.fg, cell.bg), DEFAULTS)
            ink, paper = (paper, ink) if cell.reverse else (ink, paper)
            pen.rectangle((left, top, left + WIDTH - 1, top + HEIGHT - 1), paper)
            if cell.data.strip():
                is_braille = "\u2800" <= cell.data <= "\u28ff"
                is_bold = cell.bold and cell.data < "\u2500"
                pen.text(
                    (left, top),
                    cell.data,
                    ink,
                    font("DejaVuSans" if is_braille else "DejaVuSansMono" + "-Bold" * is_bold),
                )
    return picture
