"""The clock that rate-limit waits use, in one place so that a simulated one can stand in."""

import asyncio
import time

now = time.monotonic
sleep = asyncio.sleep
