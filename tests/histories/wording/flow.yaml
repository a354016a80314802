riff: 1
name: shop
start: menu
slots:
  extras: { initial: [jam, butter, honey] }
states:
  menu:
    choose: Order or leave?
    options:
      order: { key: 1, to: details }
      leave: { key: 2, to: done }
  details:
    collect:
      code: { type: digits, length: 4, confirm: true, ask: "Your code?" }
      day: { type: date, range: future, ask: "Which day?" }
    review: true
    next: chat
  chat:
    guidance: Ask which loaf.
    collect:
      loaf: { type: text }
    next: done
  done: { say: "It is ready on {{ slots.day }}, with {{ slots.extras }}.", end: ordered }
