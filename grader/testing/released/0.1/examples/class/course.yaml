title: Sample homework
lessons:            # and what each is worth
  fill-the-gpu: 40
  coalescing: 60
late:
  percent: 10       # off whatever Canvas marks as late
