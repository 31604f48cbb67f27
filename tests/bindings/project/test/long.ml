let checksum () = Alcotest.(check int) "checksum" 4095 (Words.checksum (String.make 4095 '\001'))
let halves () = Alcotest.(check string) "half" "x" (fst (Words.halves "xy"))

let () =
  Alcotest.run "long"
    [ ("words", Alcotest.[ test_case "checksum" `Quick checksum; test_case "halves" `Quick halves ]) ]
