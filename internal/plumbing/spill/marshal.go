package spill

// Marshal appends a value's packet to data. The desk stores observations so, which makes their packing part of its format.
func Marshal(data []byte, value Packer) []byte {
	packet := Packet{data: data}
	value.Pack(&packet)
	return packet.data
}

// Unmarshal reads what Marshal appended into a zero value, which shares no memory with data.
func Unmarshal(data []byte, value Packer) error {
	packet := Packet{data: data, reading: true}
	if value.Pack(&packet); packet.damaged || len(packet.data) > 0 {
		return errDamaged
	}
	return nil
}
