package dialect

// Class is the argument in which timelines state an event's class.
const Class = "class"

// CollectiveName is PyTorch's argument for the operation of a communication kernel.
const CollectiveName = "Collective name"
