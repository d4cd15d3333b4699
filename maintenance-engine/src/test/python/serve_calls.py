"""The far end of PythonCalls. It calls the functions of the modules beside it.

It reads "NUMBER MODULE.FUNCTION ARGUMENTS" lines, with the arguments as a JSON array. It writes
each answer to the file NUMBER.json, and then prints "NUMBER done".
"""

import importlib
import json
import sys
import traceback
from pathlib import Path

for line in sys.stdin.buffer:
    number, target, arguments = line.decode().split(" ", 2)
    module, function = target.split(".")
    try:
        result = getattr(importlib.import_module(module), function)(*json.loads(arguments))
        answer = json.dumps({"result": result})
    except Exception:
        answer = json.dumps({"error": traceback.format_exc()})
    Path(f"{number}.json").write_text(answer)
    print(number, "done")
