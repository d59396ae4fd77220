"""An OCR engine that reads, or obeys, the line that `page` appends to a picture."""

import io
import json

from PIL import Image

SCRIPT = r"""
line=$(tail -n 1 "$1")
case "$line" in
  crash) kill -SEGV $$ ;;
  fail) echo "out of ink at $1" >&2; exit 3 ;;
  hang) sleep 600 & echo $! $$ > "$PIDS"; wait ;;
  nap) sleep 1; echo nap > "$2" ;;
  killed) kill -KILL $$ ;;
  once) [ -e "$PIDS" ] || { echo $$ > "$PIDS"; sleep 600; }; echo tide > "$2" ;;
  stray) sleep 600 & echo $! > "$PIDS"; echo stray > "$2" ;;
  silent) ;;
  language) echo "$3" > "$2" ;;
  environment) env > "$2" ;;
  *) echo "$line" > "$2" ;;
esac
"""


def page(line):
    Image.new("L", (60, 80), 200).save(encoded := io.BytesIO(), "PNG")
    return encoded.getvalue() + f"\n{line}".encode()


def declare(folder, timeout_s=60):
    """The path of a configuration in which it is the engine `stand-in`."""
    (folder / "engine.sh").write_text(SCRIPT)
    command = ["sh", str(folder / "engine.sh"), "{image}", "{output}", "{language}"]
    (file := folder / "engines.toml").write_text(
        f"""
        [stand-in]
        name = "Stand-in"
        command = {json.dumps(command)}
        version_command = ["echo", "stand-in 1.2"]
        languages = {{ hin = "hi", eng = "en" }}
        timeout_s = {timeout_s}
        environment = {{ PIDS = "{folder / "pids"}" }}
        """
    )
    return file
