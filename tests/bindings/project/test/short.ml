let halves () = Alcotest.(check (pair string string)) "halves" ("ab", "cde") (Words.halves "abcde")
let () = Alcotest.run "short" [ ("words", [ Alcotest.test_case "halves" `Quick halves ]) ]
