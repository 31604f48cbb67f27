(* Runs the input's steps, and then checks that everything can be read and that everything dies. *)
let input = Host.input ()

(* main.c has used the first four bytes. *)
let offset = ref 0

let rec steps = lazy (Array.append Steps.all (Family_steps.all take_steps))

and take_steps count =
  if count > 0 && !offset + (2 * Steps.bytes) <= String.length input then begin
    offset := !offset + Steps.bytes;
    Steps.run (Lazy.force steps) input !offset;
    take_steps (count - 1)
  end

let () =
  take_steps max_int;
  Host.show "check through weak pointers, and collect all that is dead";
  Slots.verify Through_weak;
  Slots.settle ();
  Host.show "drop every slot, and collect";
  for i = 0 to Slots.count - 1 do
    Slots.set i (Value.int 0)
  done;
  Slots.settle ()
