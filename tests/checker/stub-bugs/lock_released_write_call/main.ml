external send : string -> int = "send_to_sink"

let () = Printf.printf "sent %d\n" (send (String.make 4000 's'))
