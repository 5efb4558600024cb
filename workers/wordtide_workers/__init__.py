"""RQ jobs and their scheduling: poll, ingest, score and publish."""

import os

# RQ reads this when it is imported. It keeps our jobs apart from another application's.
os.environ["RQ_KEY_PREFIX"] = "wordtide:rq"
