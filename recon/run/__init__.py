"""The night: walking the inbox, reruns, the deadline and the schedule."""
