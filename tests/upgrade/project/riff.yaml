speech: { voice: offline }
backup_transcript: false
