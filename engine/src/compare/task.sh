#!/bin/sh
# One task of a job array. Its arguments are the ganzoo binary, then each task's run folder.
ganzoo=$1
shift $((SLURM_ARRAY_TASK_ID + 1))
exec "$ganzoo" compare . --task "$1"
