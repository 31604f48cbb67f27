let () =
  let text = "major heap" in
  for place = 0 to String.length text do
    let head, tail = Text.cut text place in
    assert (String.length head = place && head ^ tail = text)
  done;
  print_endline "Text.cut passes"
